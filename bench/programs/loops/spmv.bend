# Powers of a sparse matrix in compressed rows, whose lengths are from 1 to 32.
import Base

def size() -> U32:
  500000

@kernel
def noise(i: U32) -> U32:
  a = i * 2654435761
  return (a ^ a >> 15) * 2246822519

@kernel
def unit(i: U32) -> F32:
  return F32(noise(i) >> 22) / 1024

@kernel
def main() -> IO(Unit):
  n = size()
  ends = scan((a, b) => a + b, 1 + (noise(i) >> 27) for i in 0..n)
  count = ends[n - 1]
  column = [(k / 17 + (noise(k) >> 20)) % n for k in 0..count]
  value = [unit(k + 5) / 8 for k in 0..count]
  x = [unit(i) for i in 0..n]
  y = fill(0.0, n)
  for _ in 0..60:
    parallel for i in 0..n:
      first = ends[i - 1] if i > 0 else 0
      total = 0.125
      for k in first..ends[i]:
        total += value[k] * x[column[k]]
      y[i] = total
    x, y = y, x
  IO.print(show(sum(bits(x[i]) * (2 * i + 1) for i in 0..n)))

#: tiny 900
#: larger 5000000
#|1529352407
