# Holds each operation on spread tensors to an ordinary kernel on the whole. It prints the same on any number of ranks.
# It runs in a copy of `tests/tools/numpy`.
import Base

# It is neither commutative nor associative, so any other bracketing gives another result.
@kernel
def mix(a: U32, b: U32) -> U32:
  return (a * 2654435761 + (b ^ b >> 13)) ^ a >> 7

@kernel
def part(from: U32, to: U32, width: U32) -> Tile<U32>:
  return [random(i, j) for i in from..to, j in 0..width]

@kernel
def blend(row: U32, window: &Tile<U32>, new: Tile<U32>) -> Tile<U32>:
  for i in 0..len(window), j in 0..len(new[0]):
    new[0, j] = mix(new[0, j], window[i, j]) + row
  return new

@kernel
def stepped(whole: &Tile<U32>, halo: U32, is_periodic: Bool) -> Tile<U32>:
  (rows, width), new = shape(whole), copy(whole)
  for i in 0..rows:
    window = [whole[wrap(i, I32(k) - I32(halo), rows), j] for k in 0..2 * halo + 1, j in 0..width]
    if is_periodic || i >= halo && i + halo < rows: new[i..i + 1] = blend(i, window, new[i..i + 1])
  return new

@kernel
def compare(rows: U32, width: U32) -> IO(Unit):
  whole, place = freeze(part(0, rows, width)), f"{rows} x {width}"
  spread <- Spread.new((from, to) => part(from, to, width), rows)
  total <- Spread.reduce_or(mix, spread, 7)
  assert total == (reduce(mix, whole) if rows * width > 0 else 7), place
  for halo in [0, 1, 3]:
    for is_periodic in [false, true]:
      new <- Spread.step_at(blend, spread, spread, min(halo, rows), Periodic{} if is_periodic else Fixed{})
      gathered <- Spread.gather(new)
      assert all(gathered == stepped(whole, min(halo, rows), is_periodic)), f"{place}, {halo}, {is_periodic}"

type Wave is Data:
  Wave{height: F64, is_wet: Bool}

@kernel
def shifted(old: &Slice<Wave>, new: Slice<F64>) -> Slice<F64>:
  new[0] = old[0].height if old[2].is_wet else -1
  return new

@kernel
def other_cells() -> IO(Unit):
  waves <- Spread.new((from, to) => [Wave{F64(i), i != 3} for i in from..to], 6)
  heights <- Spread.step(shifted, waves, Spread.map(_ => F64(0), waves), 1, Periodic{})
  gathered <- Spread.gather(heights)
  is_dry <- any(Spread.map(wave => !wave.is_wet, waves))
  last <- reduce((_, b) => b, waves)
  counts <- Spread.histogram(height => U32(height) / 2, heights, 4)
  IO.print(f"{heights} {len(heights)} {gathered} {is_dry} {last} {counts}")

@kernel
def report(read: IO(Result<&1, &1, U32 & String, Spread<U8, 2n>>)) -> IO(Unit):
  outcome <- read
  match outcome:
    case Fail{(_, reason)}: IO.print(reason)
    case Done{spread}: IO.print(show(spread))

@kernel
def files() -> IO(Unit):
  cube: Spread<F32, 3n> <- IO.try(Spread.read("u4_fortran_big.npy"))
  IO.try(Spread.write("cube.npy", cube))
  again: Tensor<U8, 3n> <- IO.try(Npy.read("cube.npy"))
  IO.print(show(again))
  # Only the last row has a value that a `U8` lacks.
  last <- Spread.new((from, to) => [30 * i + j for i in from..to, j in 0..2], 10)
  IO.try(Spread.write("last.npy", last))
  for name in ["last.npy", "empty.npy", "absent.npy"]: report(Spread.read(name))
  outcome <- Spread.write("absent/last.npy", last)
  IO.print(show(outcome))

@kernel
def messages() -> IO(Unit):
  rank <- Ranks.rank()
  size <- Ranks.size()
  for k in 0..2: Ranks.send((rank + 1) % size, fill(I16(rank), k, 3))
  root <- Ranks.broadcast(size - 1, fill(size - rank, 1 + size - rank))
  none: Tile<I16> <- Ranks.receive((rank + size - 1) % size)
  some: Tile<I16> <- Ranks.receive((rank + size - 1) % size)
  assert len(none) == 0 && all(some == fill(I16((rank + size - 1) % size), 1, 3))
  IO.print(show(root))

@kernel
def main() -> IO(Unit):
  for rows in [0, 1, 2, 5, 29]:
    for width in [0, 1, 11]: compare(rows, width)
  other_cells()
  files()
  messages()

#|Spread[6] 6 [5, 0, -1, 2, 3, 4] True Wave{5, True} [2, 2, 2, 0]
#|[[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]], [[12, 13, 14, 15], [16, 17, 18, 19], [20, 21, 22, 23]]]
#|last.npy: expected cells of U8 (NumPy's u1), found U32 (NumPy's u4), whose 270 would change
#|Spread[0, 3]
#|absent.npy: No such file or directory
#|Fail{(2, absent/last.npy: No such file or directory)}
#|[1, 1]
