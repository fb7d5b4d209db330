# Loops within loops, with numbers of every width, a list and both kinds of array alive around the inner ones.
import Base

def inner(n: Nat, +i: U32, +table: Frozen<U32>, hash: U64) -> U64:
  match n:
    case 0n: hash
    case 1n+p: inner(p, i + 1, table, hash * 31u64 + U32.to_u64(Frozen.get(U32, table, i)))

def pick(+i: U32, +table: Frozen<U32>, +hash: U64) -> U64:
  if U32.is_zero(i % 3):
    inner(1000n, i, table, hash) * 3u64
  else:
    inner(300n, i, table, inner(200n, 0, table, hash))

def middle(n: Nat, +i: U32, +table: Frozen<U32>, +hash: U64, cells: Array<U64>) -> Array<U64> & U64:
  match n:
    case 0n: (cells, hash)
    case 1n+p:
      +next = pick(i, table, hash) + hash * 2u64
      middle(p, i + 1, table, next, Array.set(U64, cells, i, next))

def outer(n: Nat, +table: Frozen<U32>, +scale: F64, +hash: U64, cells: Array<U64>, seen: List<U64>) -> F64 & List<U64>:
  match n:
    case 0n: (scale, seen)
    case 1n+p:
      (written, last) = middle(700n, 0, table, hash, cells)
      (same, first) = Array.get(U64, written, 1)
      outer(p, table, scale + 0.5f64, last, same, first <> seen)

def main() -> F64 & List<U64>:
  table = [7 : U32 ^ 2n]
  table[1] <- 100
  outer(80n, Array.freeze(U32, table), 1.0f64, 1u64, Array.new(U64, 2n, 0u64), [])
