# Each leaf of a fork tree writes a row of 256 cells from its two neighbours in a ring. Then one loop sums them all.
import Base

def ramp(n: Nat, +i: U32, cells: Array<U32>) -> Array<U32>:
  match n:
    case 0n: cells
    case 1n+p: ramp(p, i + 1, Array.set(U32, cells, i, i * i))

def blur(n: Nat, +x: U32, +start: U32, +old: Frozen<U32>, row: Array<U32>) -> Array<U32>:
  match n:
    case 0n: row
    case 1n+p:
      row[x] <- Frozen.get(U32, old, start + ((x - 1) .&. 255)) + 3 * Frozen.get(U32, old, start + ((x + 1) .&. 255))
      blur(p, x + 1, start, old, row)

def rows(+depth: Nat, +row: U32, +old: Frozen<U32>, cells: Array<U32>) -> Array<U32>:
  match depth:
    case 0n: blur(256n, 0, row * 256, old, cells)
    case 1n+p:
      (lo, hi) = Array.halves(U32, cells)
      l r = rows(p, row * 2, old, lo) rows(p, row * 2 + 1, old, hi)
      Array.node(U32, l, r)

def digest(n: Nat, +i: U32, +cells: Frozen<U32>, hash: U32) -> U32:
  match n:
    case 0n: hash
    case 1n+p: digest(p, i + 1, cells, hash * 31 + Frozen.get(U32, cells, i))

def main() -> U32:
  old = Array.freeze(U32, ramp(16384n, 0, Array.new(U32, 14n, 0)))
  digest(16384n, 0, Array.freeze(U32, rows(6n, 0, old, Array.new(U32, 14n, 0))), 0)
