# Maps against Python's dict, and their shapes against a tree built directly from the keys' bits.
# heavy
import Base

def random_bytes(count: Nat, seed: U32) -> List<&2, U32>:
  match count:
    case 0n: []
    case 1n+p:
      +next = seed * 1664525 + 1013904223
      U32.shrn(next, 24n) <> random_bytes(p, next)

def shape(m: Map<&2, U32>) -> String:
  match m:
    case MTip{}: "."
    case MLeaf{key, value}: key ++ "=" ++ U32.show(value)
    case MNode{pos, lo, hi}: "(" ++ Nat.show(pos) ++ " " ++ shape(lo) ++ " " ++ shape(hi) ++ ")"

def tally(m: Map<&2, U32>, byte: U32) -> Map<&2, U32>:
  +key = U32.show(byte)
  (same, count) = Map.get(U32, 0, m, key)
  Map.set(&2, U32, same, key, count + 1)

def remove(m: Map<&2, U32>, byte: U32) -> Map<&2, U32>:
  Map.del(&2, U32, m, U32.show(byte))

def words() -> Map<&2, U32>:
  Map.from_list(&2, U32, [("tea", 1), ("", 2), ("ten", 3), ("t", 4), ("\u{e9}", 5), ("Tea", 6), ("team", 7)])

# The values are functions, so the map cannot be copied.
def call(key: String) -> String:
  functions = Map.from_list(&1, U32 -> U32, [("inc", x => x + 1), ("double", x => x * 2)])
  (same, present) = Map.has(&1, U32 -> U32, functions, "inc")
  (rest, found) = Map.pop(&1, U32 -> U32, same, key)
  result = Maybe.default(&1, U32 -> U32, found, x => x)(20)
  String.join([Bool.show(present), U32.show(result), Nat.show(Map.size(&1, U32 -> U32, rest))], " ")

def main() -> IO(Unit):
  +counts = List.foldl(~&2, ~U32, ~Map<&2, U32>, ~tally, random_bytes(400n, 3), Map.new(&2, U32))
  +thinned = List.foldl(~&2, ~U32, ~Map<&2, U32>, ~remove, random_bytes(700n, 4), counts)
  do IO<Unit>:
    IO.print(Nat.show(Map.size(&2, U32, counts)))
    IO.print(String.join(Map.keys(&2, U32, thinned), " "))
    IO.print(List.show(~&2, ~U32, ~U32.show, Map.values(&2, U32, thinned)))
    IO.print(shape(thinned))
    IO.print(shape(words()))
    IO.print(shape(Map.union(&2, U32, words(), Map.from_list(&2, U32, [("te", 8), ("ten", 9)]))))
    IO.print(call("double"))
    IO.print(call("halve"))

#|196
#|110 132 155 157 159 16 163 168 172 176 178 211 226 241 254 32 43 46 78 90
#|[2, 2, 2, 1, 1, 3, 3, 2, 3, 3, 1, 2, 2, 3, 2, 2, 1, 1, 1, 1]
#|(29 (30 (31 (63 (64 110=2 132=2) (64 (95 (97 155=2 157=1) 159=1) (65 (66 16=3 (95 163=3 168=2)) (95 (96 172=3 176=3) 178=1)))) (32 (63 (64 211=2 226=2) (65 241=3 254=2)) 32=2)) (31 (63 43=1 46=1) 78=1)) 90=1)
#|(0 =2 (25 (27 Tea=6 (33 t=4 (95 (99 tea=1 team=7) ten=3))) é=5))
#|(0 =2 (25 (27 Tea=6 (33 t=4 (66 te=8 (95 (99 tea=1 team=7) ten=9)))) é=5))
#|True 40 1
#|True 20 2
