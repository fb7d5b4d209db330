# List.sort is stable for "at most", reverses ties for "less than", and merges in a fixed order for any relation.
import Base

def random_bytes(count: Nat, seed: U32) -> List<&2, U32>:
  match count:
    case 0n: []
    case 1n+p:
      +next = seed * 1664525 + 1013904223
      U32.shrn(next, 24n) <> random_bytes(p, next)

def print(xs: List<&2, U32>) -> IO(Unit):
  IO.print(List.show(~&2, ~U32, ~U32.show, xs))

def digest(xs: List<&2, U32>) -> U32:
  List.foldl(~&2, ~U32, ~U32, ~(sum => x => U32.add(U32.mul(sum, 31), x)), xs, 0)

def main() -> IO(Unit):
  +xs = random_bytes(21n, 1)
  do IO<Unit>:
    print(List.sort(~U32, ~U32.is_le, []))
    print(List.sort(~U32, ~U32.is_le, [5]))
    print(List.sort(~U32, ~U32.is_le, xs))
    print(List.sort(~U32, ~(a => b => U32.is_le(U32.mod(a, 4), U32.mod(b, 4))), xs))
    print(List.sort(~U32, ~(a => b => U32.is_lt(U32.mod(a, 4), U32.mod(b, 4))), xs))
    print(List.sort(~U32, ~(a => b => U32.is_even(U32.add(a, b))), xs))
    print(List.sort(~U32, ~(a => b => False{}), xs))
    IO.print(U32.show(digest(List.sort(~U32, ~U32.is_le, random_bytes(3000n, 2)))))

#|[]
#|[5]
#|[4, 12, 55, 60, 60, 64, 83, 94, 94, 108, 129, 136, 142, 151, 163, 174, 180, 198, 214, 220, 251]
#|[60, 180, 12, 4, 64, 108, 60, 220, 136, 129, 94, 94, 198, 142, 214, 174, 163, 151, 251, 83, 55]
#|[136, 220, 60, 108, 64, 4, 12, 180, 60, 129, 174, 214, 142, 198, 94, 94, 55, 83, 251, 151, 163]
#|[251, 55, 60, 94, 180, 12, 94, 198, 142, 64, 108, 214, 60, 174, 136, 129, 163, 151, 83, 4, 220]
#|[55, 136, 174, 83, 220, 251, 60, 214, 151, 108, 64, 163, 4, 142, 198, 94, 12, 180, 129, 94, 60]
#|818953089
