# Times each way of writing a matrix product, with `Cell` as the type: `bend products.bend ROWS TERMS COLUMNS ROUNDS`.
# It prints a line for each: a digest of the results, the milliseconds, and its name.
import Base

@kernel
def rows_columns_terms(a: &Tile<Cell>, b: &Tile<Cell>) -> Tile<Cell>:
  (n, depth), (_, m) = shape(a), shape(b)
  c = fill(Cell(0), n, m)
  parallel for i in 0..n, j in 0..m:
    for k in 0..depth:
      c[i, j] = fma(a[i, k], b[k, j], c[i, j])
  return c

@kernel
def rows_terms_columns(a: &Tile<Cell>, b: &Tile<Cell>) -> Tile<Cell>:
  (n, depth), (_, m) = shape(a), shape(b)
  c = fill(Cell(0), n, m)
  parallel for i in 0..n:
    for k in 0..depth, j in 0..m:
      c[i, j] = fma(a[i, k], b[k, j], c[i, j])
  return c

@kernel
def terms_columns_rows(a: &Tile<Cell>, b: &Tile<Cell>) -> Tile<Cell>:
  (n, depth), (_, m) = shape(a), shape(b)
  c = fill(Cell(0), n, m)
  for k in 0..depth, j in 0..m, i in 0..n:
    c[i, j] = fma(a[i, k], b[k, j], c[i, j])
  return c

@kernel
def left_transposed(a: &Tile<Cell>, b: &Tile<Cell>) -> Tile<Cell>:
  (depth, n), (_, m) = shape(a), shape(b)
  c = fill(Cell(0), n, m)
  for k in 0..depth:
    parallel for i in 0..n, j in 0..m:
      c[i, j] = fma(a[k, i], b[k, j], c[i, j])
  return c

@kernel
def right_transposed(a: &Tile<Cell>, b: &Tile<Cell>) -> Tile<Cell>:
  (n, depth), m = shape(a), len(b)
  c = fill(Cell(0), n, m)
  parallel for i in 0..n, j in 0..m:
    s = Cell(0)
    for k in 0..depth:
      s = fma(a[i, k], b[j, k], s)
    c[i, j] = s
  return c

@kernel
def generator(a: &Tile<Cell>, b: &Tile<Cell>) -> Tile<Cell>:
  (n, depth), (_, m) = shape(a), shape(b)
  return [sum(a[i, k] * b[k, j] for k in 0..depth) for i in 0..n, j in 0..m]

# Small whole numbers, so that every order of adding gives one result.
@kernel
def matrix(rows: U32, columns: U32, seed: U32) -> Tile<Cell>:
  return [Cell((i * columns + j + seed) * 2654435761 >> 29) for i in 0..rows, j in 0..columns]

@kernel
def timed(~product: &Tile<Cell> -> &Tile<Cell> -> Tile<Cell>, name: String, a: Tile<Cell>, b: &Tile<Cell>, rounds: U32)
  -> IO(Unit):
  start <- IO.now()
  digest = 0
  for round in 0..rounds:
    a[0, 0] = Cell(round % 8)
    c = product(a, b)
    digest = 31 * digest + U32(c[0, 0]) + sum(U32(c[len(c) - 1]))
  IO.write(f"{digest} ")
  end <- IO.now()
  IO.print(f"{end - start} {name}")

@kernel
def main() -> IO(Unit):
  words <- IO.args()
  sizes = [Maybe.default(U32.read(word), 0) for word in words]
  n, depth, m, rounds = sizes[1], sizes[2], sizes[3], sizes[4]
  a, b = freeze(matrix(n, depth, 1)), freeze(matrix(depth, m, 1000003))
  timed((x, y) => matmul(x, y), "`matmul`", copy(a), b, rounds)
  timed(rows_columns_terms, "i, j, k", copy(a), b, rounds)
  timed(rows_terms_columns, "i, k, j", copy(a), b, rounds)
  timed(terms_columns_rows, "k, j, i", copy(a), b, rounds)
  timed(left_transposed, "`a[k, i]`", copy(transpose(a)), b, rounds)
  timed(right_transposed, "`b[j, k]`", copy(a), copy(transpose(b)), rounds)
  timed(generator, "`sum`", copy(a), b, rounds)
