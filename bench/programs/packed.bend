# A product of square matrices as BLAS libraries do it: both are packed into panels, and the innermost loop keeps a
# 4 x 16 block of sums in registers. The cells are small whole numbers, so every order of adding gives the same bits.
import Base

# The matrices' side, a multiple of 256.
def size() -> U32:
  2304

type Quad is Data:
  Quad{a: F32, b: F32, c: F32, d: F32}

type Row is Data:
  Row{a: Quad, b: Quad, c: Quad, d: Quad}

type Block is Data:
  Block{a: Row, b: Row, c: Row, d: Row}

type Panels is Data:
  Panels{a: FrozenSlice<F32>, b: FrozenSlice<F32>}

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def entry(seed: U32, i: U32) -> F32:
  U32.to_f32(noise(seed + i) >> 29n)

def matrix(seed: U32) -> FrozenSlice<F32>:
  Slice.freeze(F32, Slice.tabulate(~F32, ~U32, ~entry, seed, size() * size()))

# A panel of the first matrix is 4 rows, column by column.
def packed_a(a: FrozenSlice<F32>, +i: U32) -> F32:
  FrozenSlice.get(F32, a, (i / (4 * size()) * 4 + i % 4) * size() + i / 4 % size())

# A panel of the second is 16 columns, row by row.
def packed_b(b: FrozenSlice<F32>, +i: U32) -> F32:
  FrozenSlice.get(F32, b, i / 16 % size() * size() + i / (16 * size()) * 16 + i % 16)

def pack(~cell: FrozenSlice<F32> -> U32 -> F32, m: FrozenSlice<F32>) -> FrozenSlice<F32>:
  Slice.freeze(F32, Slice.tabulate(~F32, ~FrozenSlice<F32>, ~cell, m, size() * size()))

def load_quad(+s: FrozenSlice<F32>, +i: U32) -> Quad:
  Quad{FrozenSlice.get(F32, s, i), FrozenSlice.get(F32, s, i + 1), FrozenSlice.get(F32, s, i + 2),
    FrozenSlice.get(F32, s, i + 3)}

def load_row(+s: FrozenSlice<F32>, +i: U32) -> Row:
  Row{load_quad(s, i), load_quad(s, i + 4), load_quad(s, i + 8), load_quad(s, i + 12)}

def add_quad(sums: Quad, +s: F32, terms: Quad) -> Quad:
  Quad{a, b, c, d} = sums
  Quad{w, x, y, z} = terms
  Quad{a + s * w, b + s * x, c + s * y, d + s * z}

def add_row(sums: Row, +s: F32, terms: Row) -> Row:
  Row{a, b, c, d} = sums
  Row{w, x, y, z} = terms
  Row{add_quad(a, s, w), add_quad(b, s, x), add_quad(c, s, y), add_quad(d, s, z)}

def multiply(left: Nat, +i: U32, +j: U32, +panels: Panels, sums: Block) -> Block:
  match left:
    case 0n: sums
    case 1n+p:
      Panels{a, b} = panels
      Quad{w, x, y, z} = load_quad(a, i)
      +terms = load_row(b, j)
      Block{a, b, c, d} = sums
      multiply(p, i + 4, j + 16, panels,
        Block{add_row(a, w, terms), add_row(b, x, terms), add_row(c, y, terms), add_row(d, z, terms)})

def store_cell(out: Tile<F32>, +i: U32, +j: U32, sum: F32) -> Tile<F32>:
  (out, old) = Tile.get(F32, out, i, j)
  Tile.set(F32, out, i, j, old + sum)

def store_quad(out: Tile<F32>, +i: U32, +j: U32, sums: Quad) -> Tile<F32>:
  Quad{a, b, c, d} = sums
  store_cell(store_cell(store_cell(store_cell(out, i, j, a), i, j + 1, b), i, j + 2, c), i, j + 3, d)

def store_row(out: Tile<F32>, +i: U32, +j: U32, sums: Row) -> Tile<F32>:
  Row{a, b, c, d} = sums
  store_quad(store_quad(store_quad(store_quad(out, i, j, a), i, j + 4, b), i, j + 8, c), i, j + 12, d)

def store(out: Tile<F32>, +i: U32, +j: U32, sums: Block) -> Tile<F32>:
  Block{a, b, c, d} = sums
  store_row(store_row(store_row(store_row(out, i, j, a), i + 1, j, b), i + 2, j, c), i + 3, j, d)

def zeros() -> Block:
  +quad: Quad = Quad{0.0, 0.0, 0.0, 0.0}
  +row: Row = Row{quad, quad, quad, quad}
  Block{row, row, row, row}

# These three loops add 256 terms at a time to a band of 64 rows, which starts at row `top`.
def down(left: Nat, +i: U32, +j: U32, +k: U32, +top: U32, +panels: Panels, band: Tile<F32>) -> Tile<F32>:
  match left:
    case 0n: band
    case 1n+p:
      sums = multiply(256n, (top + i) * size() + 4 * k, j * size() + 16 * k, panels, zeros())
      down(p, i + 4, j, k, top, panels, store(band, i, j, sums))

def across(left: Nat, +j: U32, +k: U32, +top: U32, +panels: Panels, band: Tile<F32>) -> Tile<F32>:
  match left:
    case 0n: band
    case 1n+p: across(p, j + 16, k, top, panels, down(16n, 0, j, k, top, panels, band))

def along(left: Nat, +k: U32, +top: U32, +panels: Panels, band: Tile<F32>) -> Tile<F32>:
  match left:
    case 0n: band
    case 1n+p: along(p, k + 256, top, panels, across(U32.to_nat(size() / 16), 0, k, top, panels, band))

@in_place
def product(+fuel: Nat, +top: U32, +panels: Panels, out: Tile<F32>) -> Tile<F32>:
  (out, +rows) = Tile.rows(F32, out)
  match fuel:
    case 0n: out
    case 1n+p:
      if rows > 64:
        +half = rows / 128 * 64
        (x, y) = Tile.split_rows(F32, out, half)
        x y = product(p, top, panels, x) product(p, top + half, panels, y)
        Tile.join_rows(F32, x, y)
      else:
        along(U32.to_nat(size() / 256), 0, top, panels, out)

def digest(left: Nat, +i: U32, +cells: FrozenSlice<F32>, sum: U32) -> U32:
  match left:
    case 0n: sum
    case 1n+p: digest(p, i + 1, cells, sum + F32.bits(FrozenSlice.get(F32, cells, i)) * (2 * i + 1))

def main() -> IO(Unit):
  a = pack(~(m => i => packed_a(m, i)), matrix(1))
  b = pack(~(m => i => packed_b(m, i)), matrix(1000003))
  c = product(32n, 0, Panels{a, b}, Tile.from_slice(F32, Slice.new(F32, size() * size(), 0.0), size(), size()))
  IO.print(U32.show(digest(U32.to_nat(size() * size()), 0, Slice.freeze(F32, Tile.to_slice(F32, c)), 0)))

#: tiny 256
#: larger 7168
#: against packed_sgemm.c -lopenblas
#|180548096
