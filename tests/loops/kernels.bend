# Nests as people write them. No size is known until the program runs.
import Base

@kernel
def heat(old: &Tile<F32>, new: Tile<F32>) -> Tile<F32>:
  (rows, cols) = shape(old)
  parallel for i in 1..rows - 1, j in 1..cols - 1:
    new[i, j] = old[i-1, j] + old[i+1, j] + 2 * old[i, j-1] + old[i, j+1]
  return new

@kernel
def product(a: &Tile<F32>, b: &Tile<F32>) -> Tile<F32>:
  (n, depth), (_, m) = shape(a), shape(b)
  c = fill(0.0, n, m)
  parallel for i in 0..n, j in 0..m:
    for k in 0..depth:
      c[i, j] = fma(a[i, k], b[k, j], c[i, j])
  return c

@kernel
def torus(a: &Tile<F32>) -> Tile<F32>:
  (rows, cols) = shape(a)
  return [a[wrap(i, -1, rows), j] + a[i, clamp(j, 2, cols)] for i in 0..rows, j in 0..cols]

@kernel
def peaks(a: &Tile<F32>) -> Tile<U8>:
  (rows, cols) = shape(a)
  return [U8(a[i, 0] < 3 || a[0, j] > 1 && a[i, j] == 5) for i in 0..rows, j in 0..cols]

@kernel
def dots(a: &Tile<F32>) -> Tile<F32>:
  return [sum(a[i] * a[j]) for i in 0..len(a), j in 0..len(a)]

# The terms are numbered in one range, to which the bracketing applies.
@kernel
def weighed(a: &Tile<F32>) -> F32:
  (rows, cols) = shape(a)
  return sum(a[i, j] * F32(i + 2 * j) for i in 1..rows, j in 0..cols)

# It leaves the last column as it was filled.
@kernel
def partly(rows: U32, cols: U32) -> Tile<F32>:
  a = fill(7.0, rows, cols)
  parallel for i in 0..rows, j in 0..cols - 1:
    a[i, j] = 1
  return a

@kernel
def digest(m: &Tile<F32>) -> U32:
  (rows, cols) = shape(m)
  return sum(U32(m[i, j]) * (i * cols + j + 1) for i in 0..rows, j in 0..cols)

@kernel
def main() -> IO(Unit):
  words <- IO.args()
  n = U32(List.length(words)) + 36
  a = freeze([F32((i * 7 + j * j) % 8) for i in 0..n, j in 0..n])
  IO.print(f"{digest(heat(a, copy(a)))} {digest(product(a, a))} {digest(torus(a))} {digest(F32(peaks(a)))}")
  IO.print(f"{digest(partly(n, n))} {digest(dots(a))} {U32(weighed(a))}")
