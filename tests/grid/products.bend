# Nests that have the shape of a matrix product. An argument is the rows, then four digits of columns and two of terms.
import Base
import ./common.bend as Common

@kernel
def noisy(rows: U32, columns: U32, seed: U32) -> Tile<F32>:
  return [F32(Common.mix(i * columns + j + seed) >> 22) / 1000 for i in 0..rows, j in 0..columns]

@kernel
def digest(m: &Tile<F32>) -> U32:
  (rows, columns) = shape(m)
  return sum(bits(m[i, j]) * (2 * (i * columns + j) + 1) for i in 0..rows, j in 0..columns)

@kernel
def plain(a: &Tile<F32>, b: &Tile<F32>) -> Tile<F32>:
  return matmul(a, b)

# The second is turned, and the sums are in the fixed bracketing.
@kernel
def bracketed(a: &Tile<F32>, b: &Tile<F32>) -> Tile<F32>:
  return [sum(a[i] * b[j]) for i in 0..len(a), j in 0..len(b)]

# The short loop is written out, so each term has three operands on either side.
@kernel
def filtered(a: &Tile<F32>, b: &Tile<F32>) -> Tile<F32>:
  (terms, columns) = shape(b)
  out = fill(0.0, len(a), columns - 2)
  parallel for i in 0..len(a), j in 0..columns - 2:
    total = 0.5
    for k in 0..terms - 2, d in 0..3:
      total += a[i, k + d] * b[k, j + d]
    out[i, j] = -total
  return out

# Each half of the rows has a product of its own, with columns that start one further on.
@kernel
def banded(a: &Tile<F32>, b: &Tile<F32>) -> &Tile<F32>:
  half, (terms, columns) = len(a) / 2, shape(b)
  out = fill(0.0, 2, half, columns - 1)
  parallel for band in 0..2, i in 0..half, j in 0..columns - 1:
    for k in 0..terms:
      out[band, i, j] += a[band * half + i, k] * b[k, j + band]
  return reshape(freeze(out), 2 * half, columns - 1)

@kernel
def work(size: U32) -> List<U32>:
  rows, columns, terms = size / 1000000, size / 100 % 10000, size % 100
  a, b = noisy(rows, terms, 1), noisy(terms, columns, 77777)
  if rows > 1000:
    return [digest(plain(a, b))]
  return [digest(plain(a, b)), digest(bracketed(a, noisy(columns, terms, 5))), digest(filtered(a, b)),
    digest(banded(a, b))]

def main() -> IO(Unit):
  Common.run(~(size => work(size)))
