# Recursion a million calls deep works, and so does dropping what it built.
import Base

def down_from(+n: Nat) -> List<&2, Nat>:
  match n:
    case 0n: []
    case 1n+p: p <> down_from(p)

def total(xs: List<&2, Nat>) -> Nat:
  match xs:
    case []: 0n
    case h <> t: h + total(t)

def main() -> Nat & Maybe<&2, Nat>:
  +xs = down_from(1000000n)
  (total(xs), List.head(&2, Nat, xs))

#|(499999500000n, Some{999999n})
