# Heat spreads from two hot spots across a plate whose edges stay cold. The result is drawn in `heat.png`.
#
#   bend examples/heat.bend
import Base

def side() -> U32:
  128

def is_near(+i: U32, row: U32, column: U32, +radius: U32) -> Bool:
  +down = i / side() - row
  +across = i % side() - column
  # A negative distance wraps, and squaring it wraps back.
  down * down + across * across < radius * radius

def initial(+i: U32) -> F32:
  if is_near(i, 44, 40, 20) || is_near(i, 88, 92, 12):
    1.0
  else:
    0.0

def is_inner(index: U32) -> Bool:
  index - 1 < side() - 2

# An inner cell becomes the mean of itself and its four neighbours.
def warmed(+plate: FrozenSlice<F32>, +i: U32) -> F32:
  if is_inner(i / side()) && is_inner(i % side()):
    0.2 * (plate[i] + plate[i - 1] + plate[i + 1] + plate[i - side()] + plate[i + side()])
  else:
    0.0

# Each step reads one slice and writes the other, in parallel.
@in_place
def diffuse(steps: Nat, now: Slice<F32>, spare: Slice<F32>) -> Slice<F32>:
  match steps:
    case 0n: now
    case 1n+p:
      (old, new) = Slice.lend(F32, Slice<F32>, now, plate =>
        Slice.update(~F32, ~FrozenSlice<F32>, ~(plate => i => _ => warmed(plate, i)), plate, spare))
      diffuse(p, new, old)

# From black through red and yellow to white. The three channels of a pixel lie side by side.
def channel(plate: FrozenSlice<F32>, +i: U32) -> U8:
  level = 3.0 * plate[i / 3] - U32.to_f32(i % 3)
  F32.to_u8(255.0 * F32.clamp(level, 0.0, 1.0))

def main() -> IO(Unit):
  +cells = side() * side()
  start = Slice.tabulate(~F32, ~Unit, ~(_ => i => initial(i)), Unit{}, cells)
  +plate = Slice.freeze(F32, diffuse(300n, start, Slice.new(F32, cells, 0.0)))
  pixels = Slice.tabulate(~U8, ~FrozenSlice<F32>, ~(plate => i => channel(plate, i)), plate, 3 * cells)
  do IO<Unit>:
    IO.try(Unit, Png.save("heat.png", [side(), side(), 3], Slice.freeze(U8, pixels)))
    IO.print("the hottest cell is at " ++ F32.show(FrozenSlice.total(~F32, ~F32.max, plate)))

#|the hottest cell is at 0.8081009
