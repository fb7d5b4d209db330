# A fail-stop in a marked call.
import Base

def count(n: Nat, total: U32) -> U32:
  match n:
    case 0n: total
    case 1n+p: count(p, total * 3 + 1)

def front(at: U32) -> Slice<U32>:
  (left, right) = Slice.split_at(U32, Slice.new(U32, 4, 0), at)
  left

def main() -> Slice<U32>:
  front!(count(1000n, 0))
