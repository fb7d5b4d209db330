# Counts 8,192 keys into 8 bins. Each leaf counts its share into the row of a table
# that it owns, and on the way back up each node adds its upper row to its lower one.
import Base

def key(i: U32) -> U32:
  +mixed = i * 2654435761
  (mixed .^. (mixed >> 15n)) * 2246822519

def fill(n: Nat, +i: U32, keys: Array<U32>) -> Array<U32>:
  match n:
    case 0n:
      keys
    case 1n+p:
      keys[i] <- key(i)
      fill(p, i + 1, keys)

# The lesser of two three-bit fields, so that the bins differ.
def bin(+k: U32) -> U32:
  U32.min(k >> 29n, (k >> 13n) .&. 7)

def count_share(n: Nat, +i: U32, +keys: Frozen<U32>, row: Array<U32>) -> Array<U32>:
  match n:
    case 0n:
      row
    case 1n+p:
      +b = bin(Frozen.get(U32, keys, i))
      (row, seen) = row[b]
      row[b] <- seen + 1
      count_share(p, i + 1, keys, row)

def add_rows(n: Nat, +b: U32, lo: Array<U32>, hi: Array<U32>) -> Array<U32>:
  match n:
    case 0n:
      Array.node(U32, lo, hi)
    case 1n+p:
      (lo, x) = lo[b]
      (hi, y) = hi[b]
      lo[b] <- x + y
      add_rows(p, b + 1, lo, hi)

def count(+depth: Nat, +share: U32, +keys: Frozen<U32>, table: Array<U32>) -> Array<U32>:
  match depth:
    case 0n:
      count_share(256n, share * 256, keys, table)
    case 1n+p:
      (lo, hi) = Array.halves(U32, table)
      l r = count(p, share * 2, keys, lo) count(p, share * 2 + 1, keys, hi)
      add_rows(8n, 0, l, r)

def first_row(depth: Nat, table: Array<U32>) -> Array<U32>:
  match depth:
    case 0n:
      table
    case 1n+p:
      (lo, hi) = Array.halves(U32, table)
      first_row(p, lo)

def main() -> Array<U32>:
  keys = Array.freeze(U32, fill(8192n, 0, Array.new(U32, 13n, 0)))
  first_row(5n, count(5n, 0, keys, Array.new(U32, 8n, 0)))

#= cells_copied: 0
#|[1979, 1638, 1393, 1079, 979, 623, 376, 125]
