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

def block() -> Tensor<U32, 3n>:
  Tensor.new(U32, 3n, [2, 3, 4], 7)

def reader() -> FrozenTensor<U32, 3n>:
  Tensor.freeze(U32, 3n, block())

def count(-n: Nat, v: Tensor<U32, n>) -> Nat:
  Tensor.length(U32, n, v, 0n)

def read(-n: Nat, f: FrozenTensor<U32, n>) -> Nat:
  count(n, Tensor.thaw(U32, n, f))

def misfit(number: Nat) -> Nat:
  match number:
    case 0n: cells(Slice.to_array(U32, slice(0)))  # is a power of two, and this slice has 0 cells
    case 1n: count(2n, Tensor.new(U32, 2n, [5], 7))  # its shape has one extent for each
    case 2n: slices(Slice.split_at(U32, slice(0), 1))  # cannot split an extent of 0 at 1
    case 3n: slices(Slice.split_at(U32, slice(5), 6))  # cannot split an extent of 5 at 6
    case 4n: slices(Slice.split_at(U32, slice(5), 4294967295))  # cannot split an extent of 5 at 4294967295
    case 5n: count(7n, Tensor.new(U32, 7n, [1, 1, 1, 1, 1, 1, 1], 7))  # a tensor has 1 to 6 axes
    case 6n: cells(Slice.to_array(U32, slice(6)))  # is a power of two, and this slice has 6 cells
    case 7n: count(2n, Tile.from_slice(U32, slice(12), 5, 2))  # cannot give 12 cells a shape that has 10 cells
    case 8n: count(2n, Tile.from_slice(U32, slice(12), 0, 12))  # cannot give 12 cells a shape that has 0 cells
    case 9n: count(2n, Tile.from_slice(U32, slice(2), 2, 2147483649))  # a shape that has 4294967298 cells
    case 10n: tiles(Tile.split_rows(U32, tile(3, 4), 4))  # cannot split an extent of 3 at 4
    case 11n: tiles(Tile.split_cols(U32, tile(5, 4), 5))  # cannot split an extent of 4 at 5
    case 12n: count(0n, Tensor.new(U32, 0n, [], 7))  # a tensor has 1 to 6 axes
    case 13n: read(1n, FrozenTensor.reshape(U32, 3n, 1n, reader(), [25]))  # cannot give 24 cells a shape that has 25
    case 14n: count(2n, Tile.join_rows(U32, tile(2, 3), tile(2, 4)))  # on axis 1, an extent of 3 meets one of 4
    case 15n: count(2n, Tile.join_cols(U32, tile(2, 3), tile(4, 3)))  # on axis 0, an extent of 2 meets one of 4
    case 16n: arrays(Array.halves(U32, array(0n)))  # an array of one cell has no halves
    case 17n: cells(Array.node(U32, array(1n), array(2n)))  # the halves of a node have 2 cells and 4 cells
    case 18n: cells(ANode{array(3n), array(0n)})  # the halves of a node have 8 cells and 1 cell
    # The parts of one split, joined along the other axis.
    case 19n:
      (top, bottom) = Tile.split_rows(U32, tile(3, 4), 1)
      count(2n, Tile.join_cols(U32, top, bottom))  # on axis 0, an extent of 1 meets one of 2
    case 20n:
      (left, right) = Tile.split_cols(U32, tile(3, 4), 1)
      count(2n, Tile.join_rows(U32, left, right))  # on axis 1, an extent of 1 meets one of 3
    case 21n: read(3n, FrozenTensor.range(U32, 3n, reader(), 1n, 2, 1, 1))  # the range 2..1 is not within an extent of 3
    case 22n: read(3n, FrozenTensor.range(U32, 3n, reader(), 2n, 1, 5, 2))  # the range 1..5 is not within an extent of 4
    case 23n: read(3n, FrozenTensor.range(U32, 3n, reader(), 0n, 0, 2, 0))  # a range cannot have a step of 0
    case 24n:
      other = FrozenTensor.range(U32, 3n, reader(), 2n, 0, 3, 1)
      count(3n, Tensor.assign(U32, 3n, block(), other))  # on axis 2, an extent of 4 meets one of 3
    case 25n:
      count(3n, Tensor.with_index(U32, 2n, block(), 0n, 1, _ => tile(3, 5)))  # on axis 1, an extent of 4 meets one of 5
    case 26n: count(3n, Tensor.with_range(U32, 3n, block(), 0n, 1, 3, 1, v => v))  # the range 1..3 is not within
    case _: 0n

def chosen(arguments: List<String>) -> Nat:
  match arguments:
    case [_, word]: Maybe.default(&2, Nat, Nat.read(word), 99n)
    case _: 99n

def main() -> IO(Unit):
  do IO<Unit>:
    arguments : List<String> <- IO.args()
    IO.print(Nat.show(misfit(chosen(arguments))))
