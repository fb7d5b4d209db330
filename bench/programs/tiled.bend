# Adds the product of a 512 x 576 and a 576 x 1536 matrix to a third, twelve times. Each leaf owns a tile of the sum.
import Base

# The rows of the first matrix.
def size() -> U32:
  512

def inner() -> U32:
  576

def width() -> U32:
  1536

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def fill(left: Nat, +i: U32, +seed: U32, cells: Slice<F32>) -> Slice<F32>:
  match left:
    case 0n: cells
    case 1n+p: fill(p, i + 1, seed, Slice.set(F32, cells, i, U32.to_f32(noise(seed + i) >> 22n) / 1000.0))

def random(+length: U32, seed: U32) -> FrozenSlice<F32>:
  Slice.freeze(F32, fill(U32.to_nat(length), 0, seed, Slice.new(F32, length, 0.0)))

# Adds s times the cells of b from `start` on to row i of the tile.
def add_row(left: Nat, +i: U32, +j: U32, +s: F32, +b: FrozenSlice<F32>, +start: U32, c: Tile<F32>) -> Tile<F32>:
  match left:
    case 0n: c
    case 1n+p:
      (c, old) = Tile.get(F32, c, i, j)
      add_row(p, i, j + 1, s, b, start, Tile.set(F32, c, i, j, old + s * FrozenSlice.get(F32, b, start + j)))

def add_rows(left: Nat, +i: U32, +k: U32, +top: U32, +from: U32, +a: FrozenSlice<F32>, +b: FrozenSlice<F32>,
  c: Tile<F32>) -> Tile<F32>:
  match left:
    case 0n: c
    case 1n+p:
      (c, columns) = Tile.columns(F32, c)
      s = FrozenSlice.get(F32, a, (top + i) * inner() + k)
      add_rows(p, i + 1, k, top, from, a, b, add_row(U32.to_nat(columns), i, 0, s, b, k * width() + from, c))

def add_terms(left: Nat, +k: U32, +top: U32, +from: U32, +a: FrozenSlice<F32>, +b: FrozenSlice<F32>, c: Tile<F32>)
  -> Tile<F32>:
  match left:
    case 0n: c
    case 1n+p:
      (c, rows) = Tile.rows(F32, c)
      add_terms(p, k + 1, top, from, a, b, add_rows(U32.to_nat(rows), 0, k, top, from, a, b, c))

# Halves the tile until it has at most 16 rows and 192 columns. Its corner is at row `top` and column `from`.
@in_place
def product(+fuel: Nat, +top: U32, +from: U32, +a: FrozenSlice<F32>, +b: FrozenSlice<F32>, c: Tile<F32>) -> Tile<F32>:
  (c, +rows) = Tile.rows(F32, c)
  (c, +columns) = Tile.columns(F32, c)
  match fuel:
    case 0n: c
    case 1n+p:
      if columns > 192:
        (x, y) = Tile.split_cols(F32, c, columns / 2)
        x y = product(p, top, from, a, b, x) product(p, top, from + columns / 2, a, b, y)
        Tile.join_cols(F32, x, y)
      elif rows > 16:
        (x, y) = Tile.split_rows(F32, c, rows / 2)
        x y = product(p, top, from, a, b, x) product(p, top + rows / 2, from, a, b, y)
        Tile.join_rows(F32, x, y)
      else:
        add_terms(U32.to_nat(inner()), 0, top, from, a, b, c)

def repeat(left: Nat, +a: FrozenSlice<F32>, +b: FrozenSlice<F32>, c: Tile<F32>) -> Tile<F32>:
  match left:
    case 0n: c
    case 1n+p: repeat(p, a, b, product(64n, 0, 0, a, b, c))

def digest(left: Nat, +i: U32, +cells: FrozenSlice<F32>, sum: U32) -> U32:
  match left:
    case 0n: sum
    case 1n+p: digest(p, i + 1, cells, sum + F32.bits(FrozenSlice.get(F32, cells, i)) * (2 * i + 1))

def main() -> IO(Unit):
  zeros = Tile.from_slice(F32, Slice.new(F32, size() * width(), 0.0), size(), width())
  c = repeat(12n, random(size() * inner(), 1), random(inner() * width(), 1000003), zeros)
  IO.print(U32.show(digest(U32.to_nat(size() * width()), 0, Slice.freeze(F32, Tile.to_slice(F32, c)), 0)))

#: kernel
#: tiny 18
#: larger 5120
#|2764310764
