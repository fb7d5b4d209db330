# Nests with the shape of a matrix product, and then some that only look so. Each three arguments are rows, terms and columns.
import Base

@kernel
def cell(seed: U32, i: U32, j: U32) -> F32:
  return F32((seed + 977 * i + j) * 2654435761 >> 12) / 1000003 - 0.5

@kernel
def matrix(seed: U32, rows: U32, columns: U32) -> Tile<F32>:
  return [cell(seed, i, j) for i in 0..rows, j in 0..columns]

@kernel
def digest(c: &Tile<F32>) -> U32:
  (n, m) = shape(c)
  return sum(bits(c[i, j]) * (2 * (i * m + j) + 1) for i in 0..n, j in 0..m)

@kernel
def added_to_the_inside(a: &Tile<F32>, b: &Tile<F32>, c: Tile<F32>) -> Tile<F32>:
  (n, m) = shape(c)
  for k in reversed(0..len(b)), i in 1..n, j in 2..m:
    c[i, j] -= a[i, k] * b[k, j]
  return c

@kernel
def scaled_first(a: &Tile<F32>, b: &Tile<F32>, c: Tile<F32>) -> Tile<F32>:
  (n, m) = shape(c)
  parallel for j in 0..m, i in 0..n:
    c[i, j] *= 0.3
    for k in 0..len(b):
      c[i, j] = fma(a[i, k], b[k, j], c[i, j])
  return c

@kernel
def two_sums(a: &Tile<F32>, b: &Tile<F32>, c: Tile<F32>, weight: F32) -> Tile<F32>:
  (n, m) = shape(c)
  parallel for i in 0..n, j in 0..m:
    near, far = F64(b[0, j]), F64(0)
    for k in 0..len(b):
      d = F64(a[i, k]) - F64(b[k, j])
      near, far = near + d * d, far * F64(weight) + d
    if far > 0: c[i, j] = F32(near / far) + c[i, j]
  return c

@kernel
def trees(a: &Tile<F32>, turned: &Tile<F32>) -> Tile<F32>:
  return [sum(row * column) / 3 for row in a, column in turned]

@kernel
def convolved(a: &Tile<F32>, image: &Tile<F32>, side: U32) -> Tile<F32>:
  (rows, columns) = shape(image)
  out = fill(0.0, len(a), rows, columns)
  parallel for f in 0..len(a), i in 0..rows, j in 0..columns:
    total = 0.0
    for di in 0..side, dj in 0..side:
      total = fma(a[f, di * side + dj], image[i + di, j + dj] if i + di < rows && j + dj < columns else 0, total)
    out[f, i, j] = total
  return copy(reshape(out, len(a), rows * columns))

# No table of the distances is stored.
@kernel
def nearest(a: &Tile<F32>, b: &Tile<F32>) -> U32:
  (depth, m), points, centres, hash = shape(b), freeze(I32(a * 1e5)), freeze(I32(b * 1e5)), 0
  for i in 0..len(a):
    best = argmin(sum((points[i, k] - centres[k, j]) * (points[i, k] - centres[k, j]) for k in 0..depth) for j in 0..m)
    hash = 31 * hash + best
  return hash

@kernel
def highest_scores(a: &Tile<F32>, turned: &Tile<F32>) -> F32:
  return sum(max([sum(query * key) for key in turned] + query[0]) for query in a)

# As in attention, the second product needs a row that the first makes.
@kernel
def weighted(query: &Slice<F32>, b: &Tile<F32>) -> Slice<F32>:
  (depth, m) = shape(b)
  scores = [sum(query[k] * b[k, j] for k in 0..depth) for j in 0..m]
  weights = scores - max(scores)
  total = sum(weights) + query[0]
  return [sum(weights[j] * b[k, j] for j in 0..m) / total for k in 0..depth]

@kernel
def in_one_body(a: &Tile<F32>, b: &Tile<F32>) -> Tile<F32>:
  (depth, m), out = shape(b), copy(a)
  parallel for i in 0..len(a):
    scores, total = fill(F64(1), m), F64(0)
    for k in 0..depth, j in 0..m:
      scores[j] = fma(F64(a[i, k]), F64(b[k, j]), scores[j])
    for j in 0..m:
      total += scores[j]
    for j in 0..m, k in 0..depth:
      out[i, k] = fma(F32(scores[j] / total), b[k, j], out[i, k])
  return out

@kernel
def overlapping(a: &Tile<F32>, b: &Tile<F32>, c: Tile<F32>) -> Tile<F32>:
  (n, m) = shape(c)
  for i in 0..n, k in 0..len(b), j in 0..m:
    c[i / 2, j] = fma(a[i, k], b[k, j], c[i / 2, j])
  return c

@kernel
def from_the_left(a: &Tile<F32>, b: &Tile<F32>, c: Tile<F32>) -> Tile<F32>:
  (n, m) = shape(c)
  for i in 0..n, j in 1..m:
    s = c[i, j - 1]
    for k in 0..len(b):
      s = fma(a[i, k], b[k, j], s)
    c[i, j] = s
  return c

@kernel
def main() -> IO(Unit):
  words <- IO.args()
  sizes = [Maybe.default(U32.read(word), 0) for word in words]
  for at in 1..len(sizes) step 3:
    n, depth, m = sizes[at], sizes[at + 1], sizes[at + 2]
    a, b, c = freeze(matrix(1, n, depth)), freeze(matrix(2, depth, m)), freeze(matrix(3, n, m))
    side = U32(sqrt(F32(min(depth, 16))))
    IO.print(show(digest(added_to_the_inside(a, b, copy(c)))))
    IO.print(show(digest(scaled_first(a, b, copy(c)))))
    IO.print(show(digest(two_sums(a, b, copy(c), 1 / F32(depth)))))
    IO.print(show(digest(trees(a, transpose(b)))))
    IO.print(show(digest(convolved(a, b[..min(depth, 5)], side))))
    IO.print(show(digest(matmul(a, transpose(copy(transpose(b)))))))
    IO.print(show(nearest(a, b)))
    IO.print(show(bits(highest_scores(a, transpose(b)))))
    IO.print(show(digest([weighted(query, b) for query in a])))
    IO.print(show(digest(in_one_body(a, b))))
    IO.print(show(digest(overlapping(a, b, copy(c)))))
    IO.print(show(digest(from_the_left(a, b, copy(c)))))
