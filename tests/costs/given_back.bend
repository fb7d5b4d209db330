# Measures a list that cannot be copied, by a def that gives it back.
import Base

def measure(xs: List<U32>, total: U32) -> List<U32> & U32:
  match xs:
    case []: ([], total)
    case +x <> rest:
      (same, sum) = measure(rest, total + x)
      (x <> same, sum)

def rounds(left: Nat, xs: List<U32>, total: U32) -> U32:
  match left:
    case 0n: total
    case 1n+p:
      (same, sum) = measure(xs, total)
      rounds(p, same, sum)

def main() -> U32:
  rounds(1024n, [1, 2, 3, 4], 0)

#|10240
