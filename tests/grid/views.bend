# Copies, joins and fills of tensors that lie on the device, loops along their rows, and a scan that stops the run.
import Base
import ./common.bend as Common

type Cell is Data:
  Cell{wide: U32, narrow: U16}

@kernel
def digest(m: &Tile<U32>) -> U32:
  (rows, columns) = shape(m)
  return sum(m[i, j] * (2 * (i * columns + j) + 1) for i in 0..rows, j in 0..columns)

@kernel
def swapped(m: Tile<U32>) -> Tile<U32>:
  (top, bottom) = split_at(m, 1)
  return join(bottom, top)

@kernel
def moved(m: Tile<U32>) -> Tile<U32>:
  m[.., 0] = m[.., 44]
  m[1] = m[69]
  m[2..5] = swapped(m[2..5])
  return concat(transpose(m), reshape(m[..30 step 2, ..42], 9, 70))

@kernel
def running(m: &Tile<U32>) -> Tile<U32>:
  out = fill(0, 70, 45)
  parallel for i in 0..70:
    so_far = i
    for j in 0..45:
      so_far = Common.tangle(so_far, m[i, j])
      out[i, j] = so_far
    for j in 0..45: out[i, j] ^= so_far
  return out

@kernel
def work(part: U32) -> List<U32>:
  m = [Common.mix(i * 45 + j) for i in 0..70, j in 0..45]
  if part == 1: return [digest(running(m))]
  if part == 2: return [scan((a, b) => a + b, m[i / 999 % 71, 0] for i in 0..900000)[5]]
  if part == 3: return [sum([reduce(Common.tangle, m[i..i + 9, ..45 - i % 2]) for i in 0..60])]
  cells = fill(Cell{7, 9}, 1001)
  parallel for i in 0..1000: cells[i].wide += m[i / 45, i % 45]
  return [digest(moved(m)) ^ sum(cell.wide * U32(cell.narrow) for cell in cells)]

def main() -> IO(Unit):
  Common.run(~(part => work(part)))
