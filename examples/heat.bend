# Heat spreads from two hot spots across a plate whose edges stay cold. The result is drawn in `heat.png`.
#
#   bend examples/heat.bend
import Base

@kernel
def is_near(i: U32, j: U32, row: I32, column: I32, radius: I32) -> Bool:
  down, across = I32(i) - row, I32(j) - column
  return down * down + across * across < radius * radius

# An inner cell becomes the mean of itself and its four neighbours.
@kernel
@in_place
def step(old: &Tile<F32>, new: Tile<F32>) -> Tile<F32>:
  (rows, columns) = shape(old)
  parallel for i in 1..rows - 1, j in 1..columns - 1:
    new[i, j] = 0.2 * (old[i, j] + old[i, j - 1] + old[i, j + 1] + old[i - 1, j] + old[i + 1, j])
  return new

@kernel
def main() -> IO(Unit):
  side = 128
  now = [F32(is_near(i, j, 44, 40, 20) || is_near(i, j, 88, 92, 12)) for i in 0..side, j in 0..side]
  next = fill(0.0, side, side)
  for _ in 0..300:
    next = step(now, next)
    now, next = next, now
  # From black through red and yellow to white. A conversion to `U8` saturates.
  pixels = [U8(255 * (3 * now[i, j] - F32(channel))) for i in 0..side, j in 0..side, channel in 0..3]
  IO.try(Png.write("heat.png", pixels))
  IO.print(f"the hottest cell is at {max(now)}")

#|the hottest cell is at 0.8081009
