# C = A * B, where A is 3 x 24 and B is 24 x 1001. C has too few rows to share out, so it is split by columns, and
# each leaf writes a strip whose rows lie apart.
import Base
import ./lib/tensor.bend as Tensor

# Writes the first n cells, counted row by row, of a strip that starts at column `first` of C.
def fill(+n: Nat, +first: U32, +a: FrozenSlice<F32>, +b: FrozenSlice<F32>, c: Tile<F32>) -> Tile<F32>:
  match n:
    case 0n: c
    case 1n+p:
      (c, +columns) = Tile.columns(F32, c)
      +row = U32.from_nat(p) / columns
      +column = U32.from_nat(p) % columns
      fill(p, first, a, b, Tile.set(F32, c, row, column, Tensor.dot(24n, a, row * 24, b, first + column, 1001, 0.0)))

def product(+depth: Nat, +first: U32, +a: FrozenSlice<F32>, +b: FrozenSlice<F32>, c: Tile<F32>) -> Tile<F32>:
  (c, +columns) = Tile.columns(F32, c)
  match depth:
    case 0n: fill(U32.to_nat(3 * columns), first, a, b, c)
    case 1n+p:
      (left, right) = Tile.split_cols(F32, c, columns / 2)
      left right = product(p, first, a, b, left) product(p, first + columns / 2, a, b, right)
      Tile.join_cols(F32, left, right)

def main() -> U32:
  c = product(6n, 0, Tensor.matrix(3, 24, 37), Tensor.matrix(24, 1001, 101), Tensor.zeros(3, 1001))
  Tensor.digest(Tile.to_slice(F32, c))

#= cells_copied: 0
#|952734001
