# Round after round, many threads make lists and blocks that one thread frees.
import Base

type Crop is Type:
  Leaf{list: List<U32>, block: Array<U32>}
  Pair{left: Crop, right: Crop}

def ones(n: Nat, rest: List<U32>) -> List<U32>:
  match n:
    case 0n: rest
    case 1n+p: ones(p, 1 <> rest)

def grow(+depth: Nat) -> Crop:
  match depth:
    case 0n: Leaf{ones(500n, []), Array.new(U32, 11n, 2)}
    case 1n+p:
      l r = grow(p) grow(p)
      Pair{l, r}

def total(xs: List<U32>, sum: U32) -> U32:
  match xs:
    case []: sum
    case h <> t: total(t, sum + h)

def reap(crop: Crop, sum: U32) -> U32:
  match crop:
    case Leaf{list, block}:
      (same, last) = Array.get(U32, block, 2047)
      total(list, sum + last)
    case Pair{l, r}: reap(r, reap(l, sum))

def rounds(n: Nat, sum: U32) -> U32:
  match n:
    case 0n: sum
    case 1n+p: rounds(p, reap(grow(6n), sum))

def main() -> U32:
  rounds(40n, 0)
