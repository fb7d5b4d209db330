# Counts the words of eight texts, each in a Map of its own.
import Base

# The number of words in a text. About a tenth of them are distinct.
def size() -> U32:
  100000

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def word(i: U32) -> String:
  "w" ++ U32.show(noise(noise(i) % (size() / 10 + 1)) >> 12n)

def count(left: Nat, +i: U32, counts: Map<&2, U32>) -> Map<&2, U32>:
  match left:
    case 0n: counts
    case 1n+p:
      +key = word(i)
      (counts, seen) = Map.get(U32, 0, counts, key)
      count(p, i + 1, Map.set(&2, U32, counts, key, seen + 1))

def digest(counts: List<&2, U32>, total: U32) -> U32:
  match counts:
    case []: total
    case seen <> rest: digest(rest, total * 31 + seen)

def texts(+depth: Nat, +text: U32) -> U32:
  match depth:
    case 0n:
      counts = count(U32.to_nat(size()), text * size(), Map.new(&2, U32))
      digest(Map.values(&2, U32, counts), 0)
    case 1n+p:
      x y = texts(p, 2 * text) texts(p, 2 * text + 1)
      x + y

def main() -> IO(Unit):
  IO.print(U32.show(texts(3n, 0)))

#: tiny 200
#: larger 1000000
#|3064638466
