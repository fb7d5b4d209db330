# Each way to fill or copy many cells, with cells of each size and rows that start at odd places.
import Base

def digest(n: Nat, +i: U32, +cells: FrozenSlice<U8>, hash: U32) -> U32:
  match n:
    case 0n: hash
    case 1n+p: digest(p, i + 1, cells, hash * 31 + U8.to_u32(FrozenSlice.get(U8, cells, i)))

def digest_of(cells: Slice<U8>) -> U32:
  +frozen = Slice.freeze(U8, cells)
  digest(U32.to_nat(FrozenSlice.size(U8, frozen)), 0, frozen, 0)

def number(n: Nat, +i: U32, cells: Slice<U8>) -> Slice<U8>:
  match n:
    case 0n: cells
    case 1n+p: number(p, i + 1, Slice.set(U8, cells, i, U32.to_u8(i % 251)))

def numbered() -> Slice<U8>:
  number(20000n, 0, Slice.new(U8, 20000, 0u8))

def swapped() -> U32:
  (front, back) = Slice.split_at(U8, numbered(), 7001)
  digest_of(Slice.join(U8, back, front))

def columns() -> U32:
  (left, right) = Tile.split_cols(U8, Tile.from_slice(U8, numbered(), 100, 200), 33)
  digest_of(Tile.to_slice(U8, right))

def thawed() -> F32 & F32:
  +frozen = Array.freeze(F32, Array.new(F32, 12n, 1.5))
  (cells, old) = Array.swap(F32, Array.thaw(F32, frozen), 4095, 2.5)
  (old, Frozen.get(F32, frozen, 4095))

def cloned() -> String & String:
  (original, copy) = Array.clone(String, Array.set(String, Array.new(String, 10n, "all"), 1023, "last"))
  (a, first) = Array.get(String, original, 0)
  (b, last) = Array.get(String, copy, 1023)
  (first, last)

@unsafe
def doubled(+cells: Array<U32>) -> U32 & U32:
  (a, low) = Array.get(U32, Array.node(U32, cells, cells), 2047)
  (b, high) = Array.get(U32, a, 4095)
  (low, high)

def main() -> U32 & U32 & (F32 & F32) & (String & String) & U32 & U32:
  (swapped(), columns(), thawed(), cloned(), doubled(Array.set(U32, Array.new(U32, 11n, 0), 2047, 9)))
