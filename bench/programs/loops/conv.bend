# A 3 x 3 convolution layer with a rectifier: 64 channels in, 96 out.
import Base

def size() -> U32:
  96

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
def convolve(image: &Tensor<F32, 3n>, filters: &Tensor<F32, 4n>) -> Tensor<F32, 3n>:
  (channels, rows, cols) = shape(image)
  out = fill(0.0, len(filters), rows - 2, cols - 2)
  parallel for f in 0..len(filters), i in 0..rows - 2, j in 0..cols - 2:
    total = 0.0
    for c in 0..channels, di in 0..3, dj in 0..3:
      total = fma(filters[f, c, di, dj], image[c, i + di, j + dj], total)
    out[f, i, j] = total if total > 0 else 0
  return out

@kernel
def main() -> IO(Unit):
  image = [unit((c * 302 + i) * 402 + j) for c in 0..64, i in 0..302, j in 0..402]
  filters = [unit(((f * 64 + c) * 3 + i) * 3 + j + 11) - 0.5 for f in 0..size(), c in 0..64, i in 0..3, j in 0..3]
  out = freeze(convolve(image, filters))
  IO.print(show(digest(reshape(out, size(), 300 * 400))))

#: tiny 5
#: larger 960
#|924406691
