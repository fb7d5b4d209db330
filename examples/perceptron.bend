# Trains a perceptron with one hidden layer, by gradient descent on the mean squared error. In NumPy it computes
#
#   tanh(inputs @ first) @ second
#
# It reads four `.npy` files of `float32` from a folder, and writes the trained weights to the present one.
#
#   bend examples/perceptron.bend FOLDER
import Base

# A view of some cells as a matrix. Swapping the two steps transposes it, and moves nothing.
type Matrix is Data:
  Matrix{cells: FrozenSlice<F32>, rows: U32, columns: U32, row_step: U32, column_step: U32}

def matrix(rows: U32, +columns: U32, cells: Slice<F32>) -> Matrix:
  Matrix{Slice.freeze(F32, cells), rows, columns, columns, 1}

def Matrix.at(m: Matrix, row: U32, column: U32) -> F32:
  Matrix{cells, _, _, row_step, column_step} = m
  cells[row * row_step + column * column_step]

def transposed(m: Matrix) -> Matrix:
  Matrix{cells, rows, columns, row_step, column_step} = m
  Matrix{cells, columns, rows, column_step, row_step}

type Operands is Data:
  Operands{left: Matrix, right: Matrix}

def dot(n: Nat, +k: U32, +a: Matrix, +row: U32, +b: Matrix, +column: U32, sum: F32) -> F32:
  match n:
    case 0n: sum
    case 1n+p: dot(p, k + 1, a, row, b, column, sum + Matrix.at(a, row, k) * Matrix.at(b, k, column))

def product_cell(operands: Operands, +i: U32) -> F32:
  Operands{+a, +b} = operands
  Matrix{_, inner, +columns, _, _} = b
  dot(U32.to_nat(inner), 0, a, i / columns, b, i % columns, 0.0)

# This makes `a * b` the matrix product. Its cells are computed in parallel.
def Matrix.mul(+a: Matrix, +b: Matrix) -> Matrix:
  match a b:
    case Matrix{_, rows, _, _, _} Matrix{_, _, columns, _, _}:
      cells = Slice.tabulate(~F32, ~Operands, ~(ab => i => product_cell(ab, i)), Operands{a, b}, rows * columns)
      matrix(rows, columns, cells)

def zipped_cell(~f: F32 -> F32 -> F32, operands: Operands, +i: U32) -> F32:
  Operands{+a, b} = operands
  Matrix{_, _, +columns, _, _} = a
  f(Matrix.at(a, i / columns, i % columns), Matrix.at(b, i / columns, i % columns))

# Combines two matrices of one shape, cell by cell.
def zip(~f: F32 -> F32 -> F32, +a: Matrix, b: Matrix) -> Matrix:
  Matrix{_, rows, columns, _, _} = a
  cells = Slice.tabulate(~F32, ~Operands, ~(ab => i => zipped_cell(~f, ab, i)), Operands{a, b}, rows * columns)
  matrix(rows, columns, cells)

def map(~f: F32 -> F32, +a: Matrix) -> Matrix:
  zip(~(x => _ => f(x)), a, a)

# The gradient is a sum over the samples, and the loss is their mean.
def descend(weights: Matrix, gradient: Matrix, samples: F32) -> Matrix:
  Matrix{cells, rows, columns, _, _} = gradient
  steps = Slice.update(~F32, ~F32, ~(n => _ => slope => 0.2 * slope / n), samples, Slice.thaw(F32, cells))
  zip(~F32.sub, weights, matrix(rows, columns, steps))

type Network is Data:
  Network{first: Matrix, second: Matrix}

# A better network, and the loss of this one.
def learn(network: Network, +inputs: Matrix, targets: Matrix) -> Network & F32:
  Network{+first, +second} = network
  +hidden = map(~F32.tanh, inputs * first)
  +errors = zip(~F32.sub, hidden * second, targets)
  blame = zip(~(e => h => e * (1.0 - F32.square(h))), errors * transposed(second), hidden)
  Matrix{squares, rows, _, _, _} = map(~F32.square, errors)
  +samples = U32.to_f32(rows)
  for_first for_second = transposed(inputs) * blame transposed(hidden) * errors
  network: Network = Network{descend(first, for_first, samples), descend(second, for_second, samples)}
  (network, FrozenSlice.total(~F32, ~F32.add, squares) / samples)

def train(steps: Nat, +step: U32, network: Network, +inputs: Matrix, +targets: Matrix) -> IO(Network):
  match steps:
    case 0n: IO.pure(Network, network)
    case 1n+p:
      (network, loss) = learn(network, inputs, targets)
      do IO<Network>:
        if U32.is_zero(step % 50):
          IO.print("step " ++ U32.show(step) ++ ": loss " ++ F32.show(F32.round(loss * 10000.0) / 10000.0))
        else:
          return Unit{}
        train(p, step + 1, network, inputs, targets)

def load_inputs(path: String) -> IO(Matrix):
  do IO<Matrix>:
    tile: Tile<F32> <- IO.try(Tile<F32>, Npy.load_tile(F32, F32.dtype(), path))
    (tile, rows) = Tile.rows(F32, tile)
    (tile, columns) = Tile.columns(F32, tile)
    return matrix(rows, columns, Tile.to_slice(F32, tile))

# The file must have this many rows, and this many columns unless that is 0.
def load(path: String, +rows: U32, columns: U32) -> IO(Matrix):
  do IO<Matrix>:
    cells: Slice<F32> <- IO.try(Slice<F32>, Npy.load_shaped(F32, F32.dtype(), path, [rows, columns]))
    (cells, size) = Slice.size(F32, cells)
    return matrix(rows, size / rows, cells)

def save(path: String, m: Matrix) -> IO(Unit):
  Matrix{cells, rows, columns, _, _} = m
  IO.try(Unit, Npy.save(F32, F32.dtype(), path, [rows, columns], cells))

def run(+folder: String) -> IO(Unit):
  do IO<Unit>:
    +inputs: Matrix <- load_inputs(folder ++ "/inputs.npy")
    Matrix{_, samples, features, _, _} = inputs
    targets: Matrix <- load(folder ++ "/targets.npy", samples, 1)
    +first: Matrix <- load(folder ++ "/first.npy", features, 0)
    Matrix{_, _, width, _, _} = first
    second: Matrix <- load(folder ++ "/second.npy", width, 1)
    Network{first, second}: Network <- train(201n, 0, Network{first, second}, inputs, targets)
    save("trained_first.npy", first)
    save("trained_second.npy", second)

def main() -> IO(Unit):
  do IO<Unit>:
    arguments: List<String> <- IO.args()
    match arguments:
      case [_, folder]: run(folder)
      case _: IO.die(Unit, 2, "usage: perceptron FOLDER")

# The losses are NumPy's, which `data/make` prints.
#> data
#|step 0: loss 1.2181
#|step 50: loss 0.0561
#|step 100: loss 0.0505
#|step 150: loss 0.0448
#|step 200: loss 0.039
