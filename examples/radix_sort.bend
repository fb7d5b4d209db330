# Sorts a `.npy` file of `uint32`, a byte at a time from the lowest. Each pass is stable, and parallel throughout.
#
#   bend examples/radix_sort.bend FROM TO
import Base

@kernel
def by_digit(keys: &Slice<U32>, shift: U32) -> Slice<U32>:
  size, block = len(keys), 4096
  blocks = (size + block - 1) / block
  # Slots are ordered by digit and then by block, which is the order that the keys will have.
  counts = fill(0, 256, blocks)
  parallel for b in 0..blocks:
    for key in keys[b * block..min(b * block + block, size)]:
      counts[key >> shift & 255, b] += 1
  ends = reshape(scan((a, b) => a + b, counts), 256, blocks)
  # Each iteration owns a band of `places`. Going backwards, it gives each key the last free place of its slot.
  places = fill(0, size)
  parallel for start in 0..size step block:
    free = copy(ends[.., start / block])
    for i in reversed(start..min(start + block, size)):
      free[keys[i] >> shift & 255] -= 1
      places[i] = free[keys[i] >> shift & 255]
  sorted = fill(0, size)
  parallel for i in 0..size:
    sorted[places[i]] = keys[i]
  return sorted

@kernel
def main() -> IO(Unit):
  arguments <- IO.args()
  match arguments:
    case [_, from, to]:
      keys: Slice<U32> <- IO.try(Npy.read(from))
      for shift in 0..32 step 8:
        keys = by_digit(keys, shift)
      IO.try(Npy.write(to, keys))
      IO.print(f"the median of {len(keys)} keys is {keys[len(keys) / 2]}")
    case _:
      IO.die(2, "usage: radix_sort FROM TO")

#> data/keys.npy sorted.npy
#|the median of 9001 keys is 2134031822
