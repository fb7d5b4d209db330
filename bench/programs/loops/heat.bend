# Jacobi steps on a plate whose edges stay as they are.
import Base

def size() -> U32:
  3000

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
def step(old: &Tile<F32>, new: Tile<F32>) -> Tile<F32>:
  (rows, cols) = shape(old)
  parallel for i in 1..rows - 1, j in 1..cols - 1:
    new[i, j] = 0.25 * (old[i-1, j] + old[i+1, j] + old[i, j-1] + old[i, j+1])
  return new

@kernel
def main() -> IO(Unit):
  now = [unit(i * 4100 + j) for i in 0..size(), j in 0..4100]
  next = copy(now)
  for _ in 0..100:
    next = step(now, next)
    now, next = next, now
  IO.print(show(digest(now)))

#: tiny 20
#: larger 30000
#|4240955977
