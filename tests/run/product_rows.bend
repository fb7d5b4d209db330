# C = A * B, where A is 100 x 784 and B is 784 x 128. C is split by rows until each leaf owns one.
import Base
import ./lib/tensor.bend as Tensor

def fill_row(+n: Nat, +row: U32, +a: FrozenSlice<F32>, +b: FrozenSlice<F32>, c: Tile<F32>) -> Tile<F32>:
  match n:
    case 0n: c
    case 1n+p:
      +column = U32.from_nat(p)
      fill_row(p, row, a, b, Tile.set(F32, c, 0, column, Tensor.dot(784n, a, row * 784, b, column, 128, 0.0)))

# c starts at row `first` of C, and has at most 2^depth rows.
def product(+depth: Nat, +first: U32, +a: FrozenSlice<F32>, +b: FrozenSlice<F32>, c: Tile<F32>) -> Tile<F32>:
  match depth:
    case 0n: fill_row(128n, first, a, b, c)
    case 1n+p:
      (c, +rows) = Tile.rows(F32, c)
      if U32.is_eq(rows, 1):
        fill_row(128n, first, a, b, c)
      else:
        (top, bottom) = Tile.split_rows(F32, c, rows / 2)
        top bottom = product(p, first, a, b, top) product(p, first + rows / 2, a, b, bottom)
        Tile.join_rows(F32, top, bottom)

def main() -> U32:
  c = product(7n, 0, Tensor.matrix(100, 784, 37), Tensor.matrix(784, 128, 101), Tensor.zeros(100, 128))
  Tensor.digest(Tile.to_slice(F32, c))

#= cells_copied: 0
#|2966682870
