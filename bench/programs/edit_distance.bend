# The Levenshtein distances of sixteen pairs of texts, each worked out in one row that is updated in place.
import Base

# The length of a text.
def size() -> U32:
  5000

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def spell(left: Nat, +i: U32, +seed: U32, letters: Slice<U8>) -> Slice<U8>:
  match left:
    case 0n: letters
    case 1n+p: spell(p, i + 1, seed, Slice.set(U8, letters, i, U32.to_u8(noise(seed + i) >> 30n)))

def text(number: U32) -> FrozenSlice<U8>:
  Slice.freeze(U8, spell(U32.to_nat(size()), 0, number * size(), Slice.new(U8, size(), 0u8)))

def first_row(left: Nat, +j: U32, row: Slice<U32>) -> Slice<U32>:
  match left:
    case 0n: row
    case 1n+p: first_row(p, j + 1, Slice.set(U32, row, j, j + 1))

# Cell j is the distance to the first j + 1 letters of b.
def next_row(left: Nat, +j: U32, +letter: U8, +b: FrozenSlice<U8>, diagonal: U32, before: U32, row: Slice<U32>)
  -> Slice<U32>:
  match left:
    case 0n: row
    case 1n+p:
      (row, +above) = Slice.get(U32, row, j)
      replaced = diagonal + Bool.to_u32(U8.is_ne(letter, FrozenSlice.get(U8, b, j)))
      +best = U32.min(U32.min(replaced, above + 1), before + 1)
      next_row(p, j + 1, letter, b, above, best, Slice.set(U32, row, j, best))

def rows(left: Nat, +i: U32, +a: FrozenSlice<U8>, +b: FrozenSlice<U8>, row: Slice<U32>) -> Slice<U32>:
  match left:
    case 0n: row
    case 1n+p:
      width = U32.to_nat(FrozenSlice.size(U8, b))
      rows(p, i + 1, a, b, next_row(width, 0, FrozenSlice.get(U8, a, i), b, i, i + 1, row))

def distance(+a: FrozenSlice<U8>, +b: FrozenSlice<U8>) -> U32:
  +width = FrozenSlice.size(U8, b)
  row = first_row(U32.to_nat(width), 0, Slice.new(U32, width, 0))
  (_, last) = Slice.get(U32, rows(U32.to_nat(FrozenSlice.size(U8, a)), 0, a, b, row), width - 1)
  last

def pairs(+depth: Nat, +pair: U32) -> U32:
  match depth:
    case 0n: distance(text(2 * pair), text(2 * pair + 1)) * (pair + 1)
    case 1n+p:
      x y = pairs(p, 2 * pair) pairs(p, 2 * pair + 1)
      x + y

def main() -> IO(Unit):
  IO.print(U32.show(pairs(4n, 0)))

#: kernel
#: tiny 20
#: larger 16000
#|353445
