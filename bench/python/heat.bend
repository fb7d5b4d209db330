import Base

@kernel
def step(old: &Tile<F32>, new: Tile<F32>) -> Tile<F32>:
  (rows, cols) = shape(old)
  parallel for i in 1..rows - 1:
    for j in 1..cols - 1:
      new[i, j] = 0.25 * (old[i - 1, j] + old[i + 1, j] + old[i, j - 1] + old[i, j + 1])
  return new

@kernel
def doubled(v: &Slice<F32>) -> Slice<F32>:
  return 2 * v

def successor(x: U32) -> U32:
  x + 1
