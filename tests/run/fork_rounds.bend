# What one worker builds and another consumes is reused, round after round. About 1 MB is live at once.
# heavy
import Base

def ones(n: Nat, rest: List<U32>) -> List<U32>:
  match n:
    case 0n: rest
    case 1n+p: ones(p, 1 <> rest)

def total(xs: List<U32>, sum: U32) -> U32:
  match xs:
    case []: sum
    case h <> t: total(t, sum + h)

def rounds(n: Nat, sum: U32) -> U32:
  match n:
    case 0n: sum
    case 1n+p:
      xs ys = ones(20000n, []) ones(20000n, [])
      rounds(p, total(xs, total(ys, sum)))

def main() -> U32:
  rounds(100n, 0)

#> --max-memory 12MB
#|4000000
