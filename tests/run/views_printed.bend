# A pure main prints a slice like a list, and a tile as the list of its rows, less the gaps between them.
import Base

def main() -> Slice<String> & FrozenSlice<U32> & Tile<U32>:
  (_, words) = Slice.split_at(String, Slice.set(String, Slice.new(String, 3, "a"), 2, "b"), 1)
  (_, corner) = Tile.split_cols(U32, Tile.from_slice(U32, Slice.set(U32, Slice.new(U32, 6, 0), 4, 7), 2, 3), 1)
  (words, Slice.freeze(U32, Slice.new(U32, 1, 5)), corner)

#= cells_copied: 0
#|(["a", "b"], [5], [[0, 0], [7, 0]])
