# Sorts a `.npy` file of `uint32`, a byte at a time from the lowest. Each pass is stable, and parallel throughout.
#
#   bend examples/radix_sort.bend FROM TO
import Base

# One pass. The keys are dealt with in `blocks` runs of `block_size()`, of which the last may be shorter.
type Pass is Data:
  Pass{keys: FrozenSlice<U32>, shift: Nat, blocks: U32}

def block_size() -> U32:
  4096

def digit(pass: Pass, i: U32) -> U32:
  Pass{keys, shift, _} = pass
  (keys[i] >> shift) .&. 255

# Slots are ordered by digit and then by block, which is the order that the keys will have.
def slot(pass: Pass, digit: U32, block: U32) -> U32:
  Pass{_, _, blocks} = pass
  digit * blocks + block

# For each slot, how many keys come before it. Counting a key in the slot after its own leaves that key out.
def starts(+pass: Pass, count: U32) -> FrozenSlice<U32>:
  counts = Slice.histogram(~U32, ~Pass, ~(+pass => +i => (slot(pass, digit(pass, i), i / block_size()) + 1, 1)),
    ~U32.add, pass, count, Slice.new(U32, slot(pass, 256, 1), 0))
  Slice.freeze(U32, Slice.prefixes(~U32, ~U32.add, counts))

# Gives each key of one block the next place in its slot.
def place_block(left: Nat, +i: U32, +block: U32, +pass: Pass, +starts: FrozenSlice<U32>, seen: Array<U32>,
  places: Slice<U32>) -> Slice<U32>:
  match left:
    case 0n: places
    case 1n+p:
      +d = digit(pass, block * block_size() + i)
      (seen, +earlier) = seen[d]
      seen[d] <- earlier + 1
      places[i] <- starts[slot(pass, d, block)] + earlier
      place_block(p, i + 1, block, pass, starts, seen, places)

# Each branch owns the places of its own blocks, and no cell is copied to split or join them.
@in_place
def place(+depth: Nat, +block: U32, +pass: Pass, +starts: FrozenSlice<U32>, places: Slice<U32>) -> Slice<U32>:
  (places, +size) = Slice.size(U32, places)
  +half = (size + block_size() - 1) / block_size() / 2
  match depth half:
    case _ 0: place_block(U32.to_nat(size), 0, block, pass, starts, Array.new(U32, 8n, 0), places)
    case 0n _: places
    case 1n+p _:
      (lo, hi) = Slice.split_at(U32, places, half * block_size())
      lo hi = place(p, block, pass, starts, lo) place(p, block + half, pass, starts, hi)
      Slice.join(U32, lo, hi)

type Moves is Data:
  Moves{places: FrozenSlice<U32>, keys: FrozenSlice<U32>}

def move(moves: Moves, +i: U32) -> U32 & U32:
  Moves{places, keys} = moves
  (places[i], keys[i])

def sort(passes: Nat, +shift: Nat, +keys: FrozenSlice<U32>) -> FrozenSlice<U32>:
  match passes:
    case 0n: keys
    case 1n+p:
      +count = FrozenSlice.size(U32, keys)
      +pass: Pass = Pass{keys, shift, (count + block_size() - 1) / block_size()}
      places = Slice.freeze(U32, place(32n, 0, pass, starts(pass, count), Slice.new(U32, count, 0)))
      moved = Slice.scatter(~U32, ~Moves, ~(m => i => move(m, i)), Moves{places, keys}, count, Slice.new(U32, count, 0))
      sort(p, 8n+shift, Slice.freeze(U32, moved))

def main() -> IO(Unit):
  do IO<Unit>:
    arguments: List<String> <- IO.args()
    match arguments:
      case [_, from, to]:
        keys: Slice<U32> <- IO.try(Slice<U32>, Npy.load_shaped(U32, U32.dtype(), from, [0]))
        +sorted = sort(4n, 0n, Slice.freeze(U32, keys))
        +count = FrozenSlice.size(U32, sorted)
        IO.try(Unit, Npy.save(U32, U32.dtype(), to, [count], sorted))
        IO.print("the median of " ++ U32.show(count) ++ " keys is " ++ U32.show(sorted[count / 2]))
      case _: IO.die(Unit, 2, "usage: radix_sort FROM TO")

#> data/keys.npy sorted.npy
#|the median of 9001 keys is 2134031822
