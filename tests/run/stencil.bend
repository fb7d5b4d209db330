# Heat spreads through a periodic cube. Each leaf of the fork tree reads the whole
# grid, which is lent, and writes the one row that it owns of the next grid.
import Base

# The cube's side is 2^bits.
def bits() -> Nat:
  4n

def side() -> U32:
  U32.shln(1, bits())

def at(grid: Frozen<F32>, x: U32, y: U32, z: U32) -> F32:
  +wrap = side() - 1
  Frozen.get(F32, grid, ((z .&. wrap) * side() + (y .&. wrap)) * side() + (x .&. wrap))

def heat(+grid: Frozen<F32>, +x: U32, +y: U32, +z: U32) -> F32:
  across = at(grid, x - 1, y, z) + at(grid, x + 1, y, z)
  along = at(grid, x, y - 1, z) + at(grid, x, y + 1, z)
  upward = at(grid, x, y, z - 1) + at(grid, x, y, z + 1)
  at(grid, x, y, z) * 0.4 + (across + along + upward) * 0.1

def step_row(n: Nat, +x: U32, +row: U32, +grid: Frozen<F32>, out: Array<F32>) -> Array<F32>:
  match n:
    case 0n:
      out
    case 1n+p:
      out[x] <- heat(grid, x, row % side(), row / side())
      step_row(p, x + 1, row, grid, out)

def step(+depth: Nat, +row: U32, +grid: Frozen<F32>, out: Array<F32>) -> Array<F32>:
  match depth:
    case 0n:
      step_row(U32.to_nat(side()), 0, row, grid, out)
    case 1n+p:
      (lo, hi) = Array.halves(F32, out)
      l r = step(p, row * 2, grid, lo) step(p, row * 2 + 1, grid, hi)
      Array.node(F32, l, r)

def diffuse(steps: Nat, now: Array<F32>, spare: Array<F32>) -> Array<F32>:
  match steps:
    case 0n:
      now
    case 1n+p:
      (old, next) = Array.lend(F32, Array<F32>, now, grid => step(bits() * 2n, 0, grid, spare))
      diffuse(p, next, old)

def cold() -> Array<F32>:
  Array.new(F32, bits() * 3n, 0.0)

# A hash of every cell's bits.
def digest(n: Nat, +i: U32, +grid: Frozen<F32>, hash: U32) -> U32:
  match n:
    case 0n:
      hash
    case 1n+p:
      digest(p, i + 1, grid, hash * 31 + F32.bits(Frozen.get(F32, grid, i)))

def main() -> IO(Unit):
  start = cold()
  start[0] <- 1000.0
  start[2345] <- 250.0
  +grid = Array.freeze(F32, diffuse(12n, start, cold()))
  do IO<Unit>:
    IO.print("corner: " ++ F32.show(at(grid, 0, 0, 0)))
    IO.print("digest: " ++ U32.show(digest(U32.to_nat(Frozen.size(F32, grid)), 0, grid, 0)))

#= cells_copied: 0
#|corner: 17.330097
#|digest: 3917994061
