# Stencils that outgrow a small cache, spelled in several ways. `stencils.rs` has their model.
import Base

@kernel
def start(rows: U32, cols: U32, seed: U32) -> Tile<U32>:
  return [(i * 1000 + j + seed) * 2654435761 for i in 0..rows, j in 0..cols]

@kernel
def digest(x: &Tile<U32>) -> U32:
  (rows, cols) = shape(x)
  return sum(x[i, j] * (2 * (i * cols + j) + 1) for i in 0..rows, j in 0..cols)

@kernel
def rotated(a: Tile<U32>, steps: U32) -> Tile<U32>:
  (rows, cols), b, c = shape(a), copy(a), copy(a)
  for t in 0..steps:
    parallel for i in 2..rows - 1, j in 1..cols:
      c[i, j] = b[i - 2, j] * 3 + b[i + 1, j - 1] + a[i, j] + t
    a, b, c = b, c, a
  return b

@kernel
def staggered(e: Tile<U32>, h: Tile<U32>, steps: U32) -> Tile<U32>:
  (rows, cols) = shape(e)
  for t in 0..steps:
    parallel for i in 1..rows, j in 0..cols:
      e[i, j] += h[i, j] * 3 + h[i - 1, j + 1]
    parallel for i in 0..rows - 1, j in 0..cols:
      h[i, j] += e[i + 1, j] * 5 + e[i, j]
    if t % 7 == 6:
      e[rows / 2, 3] += h[1, 1]
  return e

@kernel
def around(x: &Tile<U32>) -> Tile<U32>:
  (rows, cols) = shape(x)
  return [x[(i + rows - 1) % rows, j] * 3 + x[wrap(i, 2, rows), (j + cols - 1) % cols] for i in 0..rows, j in 0..cols]

@kernel
def torus(x: Tile<U32>, steps: U32) -> Tile<U32>:
  for _ in 0..steps:
    x = around(x)
  return x

@kernel
def held(x: Tile<U32>, steps: U32, reach: I32) -> Tile<U32>:
  (rows, cols) = shape(x)
  for _ in 0..steps:
    x = [x[clamp(i, -reach, rows), j] * 3 + x[min(i + 1, rows - 1), j] for i in 0..rows, j in 0..cols]
  return x

@kernel
def sliced(x: Tile<U32>, steps: U32) -> Tile<U32>:
  (rows, cols) = shape(x)
  for _ in 0..steps:
    x[1..rows - 1, 1..] = x[..rows - 2, 1..] * 3 + x[2.., ..cols - 1]
  return x

@kernel
def turned(x: &Tile<U32>) -> Tile<U32>:
  (rows, cols) = shape(x)
  return [x[j, i] * 3 + x[j, 0] for i in 0..cols, j in 0..rows]

@kernel
def mirrored(x: Tile<U32>, steps: U32) -> Tile<U32>:
  (rows, cols) = shape(x)
  for _ in 0..steps:
    x = [x[rows - 1 - i, j] * 3 + x[i / 2, j] for i in 0..rows, j in 0..cols]
  return x

@kernel
def flat(x: Slice<U32>, steps: U32, width: U32) -> Slice<U32>:
  n = len(x)
  for _ in 0..steps:
    x = [x[(k + width) % n] * 3 + x[k - 1 if k > 0 else k] for k in 0..n]
  return x

@kernel
def bytes(x: Slice<U8>, steps: U32) -> Slice<U8>:
  for _ in 0..steps:
    x = [x[max(k, 1) - 1] * 3 + x[k] for k in 0..len(x)]
  return x

@kernel
def main() -> IO(Unit):
  arguments <- IO.args()
  rows, cols, steps = 600 + len(arguments), 301, 17
  IO.print(show(digest(rotated(start(rows, cols, 0), steps))))
  IO.print(show(digest(staggered(start(rows, cols, 0), start(rows + 1, cols + 1, 1), steps))))
  IO.print(show(digest(torus(start(rows, cols, 0), steps))))
  for reach in 1..3:
    IO.print(show(digest(held(start(rows, cols, 0), steps, I32(reach * reach * reach)))))
  IO.print(show(digest(sliced(start(rows, cols, 0), steps))))
  IO.print(show(digest(turned(start(rows, cols, 0)))))
  IO.print(show(digest(mirrored(start(rows, cols, 0), 3))))
  IO.print(show(digest(reshape(flat(copy(reshape(start(rows, cols, 0), rows * cols)), steps, cols), rows, cols))))
  for length in 30..36:
    IO.print(show(digest([U32(cell) for _ in 0..1, cell in bytes([U8(k * 7) for k in 0..length], 2)])))
