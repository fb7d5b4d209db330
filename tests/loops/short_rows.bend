# Tensors whose last axis is short. The arguments are their rows, their width, and how many columns are smoothed.
import Base

@kernel
def grid(n: U32, width: U32, seed: U32) -> Tile<U32>:
  return [(i * width + j + seed) * 2654435761 >> 9 for i in 0..n, j in 0..width]

@kernel
def smoothed(a: &Tile<U32>, out: Tile<U32>) -> Tile<U32>:
  (n, m) = shape(a)
  parallel for i in 1..n - 1, j in 0..m:
    out[i, j] = (a[i - 1, j] + a[i + 1, j]) * 1001 + (i * m + j)
  return out

@kernel
def running(out: Tile<U32>) -> Tile<U32>:
  (n, m) = shape(out)
  for i in 1..n:
    for j in 0..m:
      out[i, j] += out[i - 1, j] * 5
  parallel for i in 0..n, j in 0..3:
    out[i, j] *= 1003
  return out

@kernel
def gray(a: &Tile<U32>) -> Slice<U32>:
  return [1005 * a[i, 0] + 150 * a[i, 1] + 29 * a[i, 2] for i in 0..len(a)]

@kernel
def pulled(a: &Tile<U32>, out: Tile<U32>) -> Tile<U32>:
  parallel for i in 0..len(out):
    for k in 0..len(out):
      out[i, 0] += (a[k, 0] ^ a[i, 1]) * 1007
      out[i, 1] += a[k, 1] & a[i, 0]
  return out

@kernel
def main() -> IO(Unit):
  words <- IO.args()
  sizes = fill(0, 0)
  for word in List.drop(words, 1n):
    sizes = join(sizes, fill(Maybe.default(U32.read(word), 0), 1))
  n, width, m = sizes[0], sizes[1], sizes[2]
  a, out = grid(n, width, 1), grid(n, width, 2)
  out[.., ..m] = smoothed(a[.., ..m], out[.., ..m])
  out = running(pulled(a, out))
  shades = gray(a)
  IO.print(show(sum((out[i, j] + shades[i]) * (i * width + j + 1) for i in 0..n, j in 0..width)))
