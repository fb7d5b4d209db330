# Parts, loans and copies in parallel loops, none of which keeps the program from running as kernels.
import Base

@kernel
def dot(p: &Slice<U32>, q: &Slice<U32>) -> U32:
  return sum(p[d] * q[d] for d in 0..len(p))

@kernel
def scale(v: Slice<U32>, by: U32) -> Slice<U32>:
  for d in 0..len(v):
    v[d] *= by
  return v

@kernel
def search(p: &Slice<U32>) -> U32:
  while len(p) > 1:
    if p[len(p) / 2] % 3 == 0:
      p = p[..len(p) / 2]
    else:
      p = p[len(p) / 2..]
  return p[0]

@kernel
def gram(a: &Tile<U32>) -> Tile<U32>:
  (_, m) = shape(a)
  return [dot(a[.., i], a[.., j]) for i in 0..m, j in 0..m]

@kernel
def scaled(t: Tensor<U32, 3n>) -> Tensor<U32, 3n>:
  parallel for i in 0..len(t):
    t[i, 1] = scale(t[i, 1], i)
    t[i, .., 2] = scale(t[i, .., 2], 3)
  return t

@kernel
def copied(t: Tile<U32>, a: &Tile<U32>) -> Tile<U32>:
  parallel for i in 0..len(t):
    t[i] = a[i]
    t[i, 0] = dot(t[i], t[i]) + search(t[i])
  t[1..11, 3..60 step 6] = a[..10, ..10]
  return t

@kernel
def digest(m: &Tile<U32>) -> U32:
  (rows, columns) = shape(m)
  return sum(m[i, j] * (2 * (i * columns + j) + 1) for i in 0..rows, j in 0..columns)

@kernel
def main() -> U32 & U32 & U32:
  a = [i * 7 + k for i in 0..60, k in 0..50]
  t = scaled([i + j * k for i in 0..300, j in 0..4, k in 0..5])
  b = copied(fill(0, 50, 60), transpose(a))
  return (digest(gram(a[1..60 step 2, 2..])), digest(reshape(t, 300, 20)), digest(b))

# By NumPy.
#|(589468288, 1335015836, 3479064025)
