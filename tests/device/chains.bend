# Chains of forks that lean each way, with short leaves and with long ones.
import Base

def churn(n: Nat, +h: U32) -> U32:
  match n:
    case 0n: h
    case 1n+p: churn(p, h * 31 + U32.shrn(h, 7n))

def right(n: Nat, +steps: Nat, +seed: U32) -> U32:
  match n:
    case 0n: 0
    case 1n+p:
      leaf rest = churn(steps, seed) right(p, steps, seed + 1)
      rest * 3 + leaf

def left(n: Nat, +steps: Nat, +seed: U32) -> U32:
  match n:
    case 0n: 0
    case 1n+p:
      rest leaf = left(p, steps, seed + 1) churn(steps, seed)
      rest * 3 + leaf

def main() -> List<U32>:
  [right(20000n, 10n, 1), left(20000n, 10n, 1), right(300n, 300000n, 1), left(300n, 300000n, 1)]
