# The matrix product of a textbook.
import Base

def size() -> U32:
  2100

@kernel
def noise(i: U32) -> U32:
  a = i * 2654435761
  return (a ^ a >> 15) * 2246822519

@kernel
def unit(i: U32) -> F32:
  return F32(noise(i) >> 22) / 1024

@kernel
def digest(m: &Tile<F32>) -> U32:
  (rows, cols) = shape(m)
  return sum(bits(m[i, j]) * (2 * (i * cols + j) + 1) for i in 0..rows, j in 0..cols)

@kernel
def product(a: &Tile<F32>, b: &Tile<F32>) -> Tile<F32>:
  (n, depth) = shape(a)
  (_, m) = shape(b)
  c = fill(0.0, n, m)
  parallel for i in 0..n, j in 0..m:
    for k in 0..depth:
      c[i, j] = fma(a[i, k], b[k, j], c[i, j])
  return c

@kernel
def main() -> IO(Unit):
  a = [unit(i * 1900 + k + 1) for i in 0..size(), k in 0..1900]
  b = [unit(k * 2300 + j + 7000003) for k in 0..1900, j in 0..2300]
  IO.print(show(digest(product(a, b))))

#: tiny 7
#: larger 21000
#|1224456279
