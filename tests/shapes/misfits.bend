# Each case asks for a shape that cannot be, and the comment on its line is the reason that the run must give.
# The program's argument picks the case.
import Base

def slice(length: U32) -> Slice<U32>:
  Slice.new(U32, length, 7)

def tile(+rows: U32, +columns: U32) -> Tile<U32>:
  Tile.from_slice(U32, slice(rows * columns), rows, columns)

def array(depth: Nat) -> Array<U32>:
  [7 : U32 ^ depth]

def slices(parts: Slice<U32> & Slice<U32>) -> Nat:
  Slice.length(U32, Slice.rejoin(U32, parts))

def tiles(parts: Tile<U32> & Tile<U32>) -> Nat:
  (first, second) = parts
  Tile.height(U32, first) + Tile.height(U32, second)

def cells(a: Array<U32>) -> Nat:
  U32.to_nat(Array.size_of(U32, a))

def arrays(parts: Array<U32> & Array<U32>) -> Nat:
  cells(Array.rejoin(U32, parts))

def misfit(number: Nat) -> Nat:
  match number:
    case 0n: cells(Slice.to_array(U32, slice(0)))  # is a power of two, and this slice has 0 cells
    case 1n: Slice.length(U32, Slice.new(U32, 2147483649, 7))  # a view has at most 2^31 cells, not 2147483649
    case 2n: slices(Slice.split_at(U32, slice(0), 1))  # cannot split 0 cells at 1
    case 3n: slices(Slice.split_at(U32, slice(5), 6))  # cannot split 5 cells at 6
    case 4n: slices(Slice.split_at(U32, slice(5), 4294967295))  # cannot split 5 cells at 4294967295
    case 5n: slices(Slice.split_at(U32, slice(1), 2))  # cannot split 1 cell at 2
    case 6n: cells(Slice.to_array(U32, slice(6)))  # is a power of two, and this slice has 6 cells
    case 7n: Tile.height(U32, Tile.from_slice(U32, slice(12), 5, 2))  # 12 cells do not make a tile of 5 x 2
    case 8n: Tile.height(U32, Tile.from_slice(U32, slice(12), 0, 12))  # 12 cells do not make a tile of 0 x 12
    case 9n:
      Tile.height(U32, Tile.from_slice(U32, slice(2), 2, 2147483649))  # 2 cells do not make a tile of 2 x 2147483649
    case 10n: tiles(Tile.split_rows(U32, tile(3, 4), 0))  # cannot split 3 x 4 cells at row 0
    case 11n: tiles(Tile.split_rows(U32, tile(3, 4), 3))  # cannot split 3 x 4 cells at row 3
    case 12n: tiles(Tile.split_cols(U32, tile(5, 4), 0))  # cannot split 5 x 4 cells at column 0
    case 13n: tiles(Tile.split_cols(U32, tile(5, 4), 4))  # cannot split 5 x 4 cells at column 4
    case 14n: Tile.height(U32, Tile.join_rows(U32, tile(2, 3), tile(2, 4)))  # cannot join 2 x 3 cells above 2 x 4 cells
    case 15n: Tile.height(U32, Tile.join_cols(U32, tile(2, 3), tile(4, 3)))  # cannot join 2 x 3 cells and 4 x 3 cells
    case 16n: arrays(Array.halves(U32, array(0n)))  # an array of one cell has no halves
    case 17n: cells(Array.node(U32, array(1n), array(2n)))  # the halves of a node have 2 cells and 4 cells
    case 18n: cells(ANode{array(3n), array(0n)})  # the halves of a node have 8 cells and 1 cell
    # The parts of one split, joined along the other axis.
    case 19n:
      (top, bottom) = Tile.split_rows(U32, tile(3, 4), 1)
      Tile.height(U32, Tile.join_cols(U32, top, bottom))  # cannot join 1 x 4 cells and 2 x 4 cells
    case 20n:
      (left, right) = Tile.split_cols(U32, tile(3, 4), 1)
      Tile.height(U32, Tile.join_rows(U32, left, right))  # cannot join 3 x 1 cells above 3 x 3 cells
    case 21n: Tile.height(U32, Tile.from_slice(U32, slice(0), 0, 3))  # 0 cells do not make a tile of 0 x 3
    case _: 0n

def chosen(arguments: List<String>) -> Nat:
  match arguments:
    case [_, word]: Maybe.default(&2, Nat, Nat.read(word), 99n)
    case _: 99n

def main() -> IO(Unit):
  do IO<Unit>:
    arguments : List<String> <- IO.args()
    IO.print(Nat.show(misfit(chosen(arguments))))
