# Tail calls use no memory: to the def itself, between defs, and through closures.
import Base

def count_up(n: Nat, total: Nat) -> Nat:
  match n:
    case 0n: total
    case 1n+p: count_up(p, 1n+total)

@unsafe
def is_even(n: Nat, steps: U32) -> Bool & U32:
  match n:
    case 0n: (True{}, steps)
    case 1n+p: is_odd(p, steps + 1)

@unsafe
def is_odd(n: Nat, steps: U32) -> Bool & U32:
  match n:
    case 0n: (False{}, steps)
    case 1n+p: is_even(p, steps + 1)

# Recursive, so that the closure really is made and applied.
def later(delay: Nat, k: U32 -> U32, x: U32) -> U32:
  match delay:
    case 0n: k(x)
    case 1n+p: later(p, k, x)

def by_closures(n: Nat, total: U32) -> U32:
  match n:
    case 0n: total
    case 1n+p: later(1n, x => by_closures(p, x), total + 3)

def main() -> Nat & (Bool & U32) & U32:
  (count_up(2000000n, 0n), is_even(2000001n, 0), by_closures(2000000n, 0))

#> --max-memory 4MB
#|(2000000n, (False{}, 2000001), 6000000)
