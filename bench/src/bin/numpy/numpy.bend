# Times one piece of work on a matrix `x`, whose cells have the type `Cell`: `bend numpy.bend ROWS COLUMNS ROUNDS`.
# It prints the last result's first cell, the milliseconds, and a digest of that result.
import Base

@kernel
def softmax_views(x: &Tile<F32>) -> Tile<F32>:
  (n, m) = shape(x)
  out = fill(0.0, n, m)
  parallel for i in 0..n:
    e = exp(x[i] - max(x[i]))
    out[i] = e / sum(e)
  return out

@kernel
def softmax(row: &Slice<F32>) -> Slice<F32>:
  top = max(row)
  e = [exp(x - top) for x in row]
  total = sum(e)
  return [x / total for x in e]

@kernel
def softmax_loops(x: &Tile<F32>) -> Tile<F32>:
  (n, m) = shape(x)
  out = fill(0.0, n, m)
  parallel for i in 0..n:
    top = x[i, 0]
    for j in 1..m:
      top = max(top, x[i, j])
    total = 0.0
    for j in 0..m:
      out[i, j] = exp(x[i, j] - top)
      total += out[i, j]
    for j in 0..m:
      out[i, j] /= total
  return out

@kernel
def norm_views(x: &Tile<F32>, weight: &Slice<F32>, bias: &Slice<F32>) -> Tile<F32>:
  (n, m) = shape(x)
  out = fill(0.0, n, m)
  parallel for i in 0..n:
    centred = x[i] - sum(x[i]) / F32(m)
    out[i] = centred / sqrt(sum(centred * centred) / F32(m) + 1e-5) * weight + bias
  return out

@kernel
def norm(row: &Slice<F32>, weight: &Slice<F32>, bias: &Slice<F32>) -> Slice<F32>:
  centred = row - sum(row) / F32(len(row))
  return centred / sqrt(sum(centred * centred) / F32(len(row)) + 1e-5) * weight + bias

@kernel
def norm_loops(x: &Tile<F32>, weight: &Slice<F32>, bias: &Slice<F32>) -> Tile<F32>:
  (n, m) = shape(x)
  out = fill(0.0, n, m)
  parallel for i in 0..n:
    mean = sum(x[i, j] for j in 0..m) / F32(m)
    spread = sqrt(sum((x[i, j] - mean) * (x[i, j] - mean) for j in 0..m) / F32(m) + 1e-5)
    for j in 0..m:
      out[i, j] = (x[i, j] - mean) / spread * weight[j] + bias[j]
  return out

@kernel
def one_row(-T: Data, cells: Slice<T>) -> Tile<T>:
  size = len(cells)
  return thaw(reshape(freeze(cells), 1, size))

@kernel
def work(x: &Tile<Cell>, w: &Slice<Cell>, b: &Slice<Cell>) -> Tile<Cell>:
  return WORK

@kernel
def hashed(i: U32) -> U32:
  mixed = (i + 1) * 2654435761
  return (mixed ^ mixed >> 15) * 2246822519

@kernel
def cell(key: U32) -> Cell:
  return CELL

@kernel
def main() -> IO(Unit):
  words <- IO.args()
  sizes = [Maybe.default(U32.read(word), 0) for word in words]
  n, m, rounds = sizes[1], sizes[2], sizes[3]
  x = [cell(hashed(i * m + j)) for i in 0..n, j in 0..m]
  w, b, corner = copy(x[0]), copy(x[n - 1]), x[0, 0]
  start <- IO.now()
  result = fill(corner, 1, 1)
  for _ in 0..rounds:
    # A round needs the one before, so none can be left out.
    x[0, 0] = corner if len(result) + U32(result[0, 0] > corner) > 0 else result[0, 0]
    result = work(x, w, b)
  IO.write(f"{result[0, 0]} ")
  end <- IO.now()
  cells = reshape(result, len(result) * len(result[0]))
  IO.print(f"{end - start} {sum(F64(cells[i]) * F64(cells[i]) * F64(i % 7) for i in 0..len(cells))}")
