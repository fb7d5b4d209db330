# A closure is chosen, applied and the answer ignored. Moving that into the arms must not leave the closure two holders.
import Base

def adder(n: Nat, +k: U64) -> (U32 -> U64):
  match n:
    case 0n: x => k + U32.to_u64(x)
    case 1n+p: adder(p, k * 3u64)

def choose(c: Bool, k: U64) -> (U32 -> U64):
  if c:
    adder(2n, k)
  else:
    x => 0u64

def go(n: Nat, +k: U64) -> U64:
  match n:
    case 0n: k
    case 1n+p:
      f = adder(1n, Bool.pick(U64, True{}, k, choose(k > 0u64, k)(1)))
      g = adder(2n, k)
      go(p, f(1) + g(2))

def main() -> U64:
  go(4n, 1u64)

#|26391u64
