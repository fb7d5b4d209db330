# Every leaf of a fork tree reads one list.
import Base

def sum(xs: List<&2, U32>, total: U32) -> U32:
  match xs:
    case []: total
    case x <> rest: sum(rest, total + x)

def leaves(+depth: Nat, +xs: List<&2, U32>) -> U32:
  match depth:
    case 0n: sum(xs, 0)
    case 1n+p:
      l r = leaves(p, xs) leaves(p, xs)
      l + r

def rounds(left: Nat, +xs: List<&2, U32>, total: U32) -> U32:
  match left:
    case 0n: total
    case 1n+p: rounds(p, xs, total + leaves(2n, xs))

def main() -> U32:
  rounds(1024n, [1, 2, 3], 0)

#|24576
