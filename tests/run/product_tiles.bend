# C = A * B, where A is 37 x 19 and B is 19 x 50. Each leaf writes one 4 x 4 tile of the row-major C, or what is left
# of one: the last tiles have 1 row or 2 columns.
import Base
import ./lib/tensor.bend as Tensor

# Writes the first n cells, counted row by row, of a tile whose corner is at (top, left) in C.
def fill(+n: Nat, +top: U32, +left: U32, +a: FrozenSlice<F32>, +b: FrozenSlice<F32>, c: Tile<F32>) -> Tile<F32>:
  match n:
    case 0n: c
    case 1n+p:
      (c, +columns) = Tile.columns(F32, c)
      +row = U32.from_nat(p) / columns
      +column = U32.from_nat(p) % columns
      sum = Tensor.dot(19n, a, (top + row) * 19, b, left + column, 50, 0.0)
      fill(p, top, left, a, b, Tile.set(F32, c, row, column, sum))

# A multiple of 4 near the middle of an extent above 4.
def middle(extent: U32) -> U32:
  (extent + 3) / 8 * 4

# Cuts the longer side until neither is above 4. No path has as many as `fuel` cuts.
def product(+fuel: Nat, +top: U32, +left: U32, +a: FrozenSlice<F32>, +b: FrozenSlice<F32>, c: Tile<F32>) -> Tile<F32>:
  match fuel:
    case 0n: c
    case 1n+p:
      (c, +rows) = Tile.rows(F32, c)
      (c, +columns) = Tile.columns(F32, c)
      if rows <= 4 && columns <= 4:
        fill(U32.to_nat(rows * columns), top, left, a, b, c)
      elif rows >= columns:
        (upper, lower) = Tile.split_rows(F32, c, middle(rows))
        upper lower = product(p, top, left, a, b, upper) product(p, top + middle(rows), left, a, b, lower)
        Tile.join_rows(F32, upper, lower)
      else:
        (west, east) = Tile.split_cols(F32, c, middle(columns))
        west east = product(p, top, left, a, b, west) product(p, top, left + middle(columns), a, b, east)
        Tile.join_cols(F32, west, east)

def main() -> U32:
  c = product(64n, 0, 0, Tensor.matrix(37, 19, 37), Tensor.matrix(19, 50, 101), Tensor.zeros(37, 50))
  Tensor.digest(Tile.to_slice(F32, c))

#= cells_copied: 0
#|3495733691
