# Only the marked calls run on the device. Values of every kind go there and come back, and what is shared stays so.
import Base

type Tree is Data:
  Tip{weight: U64}
  Fork{left: Tree, right: Tree}

# As a tree it has 2^depth tips, but it takes one node a level.
def tower(depth: Nat) -> Tree:
  match depth:
    case 0n: Tip{18446744073709551615u64}
    case 1n+p:
      +below = tower(p)
      Fork{below, below}

def prune(tree: Tree) -> Tree:
  match tree:
    case Tip{weight}: Tip{weight}
    case Fork{left, right}: left

def leftmost(tree: Tree, depth: U32) -> U64 & U32:
  match tree:
    case Tip{weight}: (weight, depth)
    case Fork{left, right}: leftmost(left, depth + 1)

def add(n: Nat, +i: U32, +amount: U32, cells: Array<U32>) -> Array<U32>:
  match n:
    case 0n: cells
    case 1n+p:
      (same, old) = Array.get(U32, cells, i)
      add(p, i + 1, amount, Array.set(U32, same, i, old + amount + i))

# The halves are proved to be joined in place, but they come back from the device as copies.
def rounds(n: Nat, cells: Array<U32>) -> Array<U32>:
  match n:
    case 0n: cells
    case 1n+p:
      (lo, hi) = Array.halves(U32, cells)
      l r = add!(16384n, 0, 1, lo) add!(16384n, 0, 2, hi)
      rounds(p, Array.node(U32, l, r))

def twice(f: U32 -> U32, g: U32 -> U32, +x: U32) -> U32 -> U32:
  once = f(x)
  y => g(once + y + x)

def rename(names: Array<String>) -> Array<String>:
  Array.set(String, names, 1, "device")

def flip(tile: Tile<U8>) -> Tile<U8>:
  Tile.set(U8, tile, 1, 0, 9u8)

def corner() -> List<&2, U8>:
  (left, right) = Tile.split_cols(U8, Tile.from_slice(U8, Slice.new(U8, 6, 1u8), 2, 3), 1)
  Slice.to_list(U8, Tile.to_slice(U8, Tile.join_cols(U8, left, flip!(right))))

def main() -> (U64 & U32) & U32 & U32 & Array<String> & List<&2, U8>:
  +k = 5
  (cells, last) = Array.get(U32, rounds(100n, Array.new(U32, 15n, 0)), 32767)
  later = twice!(x => x * k, x => x + k, 3)
  (leftmost(prune!(tower(60n)), 0), last, later(100), rename!(Array.new(String, 1n, "host")), corner())
