# Each case names a cell that is not there, and the comment on its line is the reason that the run must give.
# The program's argument picks the case.
import Base

type Point is Data:
  Point{+x: F32, +y: F32}

def slice(length: U32) -> Slice<U32>:
  Slice.new(U32, length, 7)

def tile() -> Tile<U32>:
  Tile.from_slice(U32, slice(12), 3, 4)

def total(s: Slice<U32>) -> U32:
  Pair.snd(Slice<U32>, U32, Slice.total(~U32, ~U32.add, s))

def ignored(-A: Type, value: A) -> U32:
  0

def sum(left: Nat, +i: U32, +cells: FrozenSlice<U32>, so_far: U32) -> U32:
  match left:
    case 0n: so_far
    case 1n+p: sum(p, i + 1, cells, so_far + cells[i + 1])  # 0: index 1000 is outside an extent of 1000

def shifted(+cells: FrozenSlice<U32>) -> Slice<U32>:
  Slice.tabulate(~U32, ~FrozenSlice<U32>, ~(c => i => c[i - 1]), cells, 999)  # 1: index 4294967295 is outside

def block() -> FrozenTensor<U32, 3n>:
  Tensor.freeze(U32, 3n, Tensor.new(U32, 3n, [2, 3, 4], 7))

def any_rank(-n: Nat, f: FrozenTensor<U32, n>, at: List<&2, U32>) -> U32:
  FrozenTensor.get(U32, n, f, at)  # 12: one index for each axis

def any_axis(-n: Nat, f: FrozenTensor<U32, n>, axis: Nat) -> U32:
  FrozenTensor.extent(U32, n, f, axis)  # 15: no such axis

# `zero` is not known until the program runs.
def outside(number: Nat, +zero: U32) -> U32:
  match number:
    case 0n: sum(1000n, 0, Slice.freeze(U32, slice(1000)), 0)
    case 1n: total(shifted(Slice.freeze(U32, slice(1000))))
    case 2n: total(Slice.set(U32, slice(5), 5, 1))  # 2: index 5 is outside an extent of 5
    case 3n: Slice.size_of(U32, Pair.fst(Slice<U32>, U32, Slice.get(U32, slice(zero), 0)))  # 3: extent of 0
    case 4n: ignored(Tile<U32>, Tile.set(U32, tile(), 3, zero, 1))  # 4: index 3 is outside an extent of 3
    case 5n: ignored(Tile<U32> & U32, Tile.get(U32, tile(), zero, 4))  # 5: index 4 is outside an extent of 4
    case 6n: ignored(Slice<Point>, Slice.set(Point, Slice.new(Point, 2, Point{0.0, 0.0}), 2, Point{1.0, 1.0}))  # 6: index 2
    case 7n: total(Slice.histogram(~U32, ~Unit, ~(_ => i => (i, 1)), ~U32.add, Unit{}, 9, slice(8)))  # 7: index 8 is outside
    case 8n: total(Slice.scatter(~U32, ~U32, ~(z => i => (2 * i + z, 1)), zero, 5, slice(8)))  # 8: index 8 is outside
    case 9n: ignored(U32, FrozenSlice.total(~U32, ~U32.add, Slice.freeze(U32, slice(zero))))  # 9: a reduction needs
    case 10n: FrozenTensor.get(U32, 3n, block(), [1, 2, zero + 4])  # 10: index 4 is outside an extent of 4
    case 11n: FrozenTensor.get(U32, 3n, block(), [1, 2])  # 11: one index for each axis
    case 12n: any_rank(3n, block(), List.replicate(U32, U32.to_nat(zero + 4), 0))
    case 13n: FrozenTensor.get(U32, 3n, block(), [0, 0, 0, 0])  # 13: one index for each axis
    case 14n: FrozenTensor.extent(U32, 3n, block(), 3n)  # 14: no such axis
    case 15n: any_axis(3n, block(), U32.to_nat(zero + 3))
    case 16n: ignored(&Tile<U32>, FrozenTensor.index(U32, 2n, block(), 1n, zero + 3))  # 16: index 3 is outside
    case 17n: ignored(&Tensor<U32, 0n>, FrozenTensor.index(U32, 0n, Slice.freeze(U32, slice(1)), 0n, 0))  # 17: gives a cell
    case 18n: ignored(Tile<U32>, Tensor.with_index(U32, 1n, tile(), 1n, zero + 4, v => v))  # 18: index 4 is outside
    case _: zero

def main() -> IO(Unit):
  do IO<Unit>:
    arguments : List<String> <- IO.args()
    match arguments:
      case [_, +word]:
        IO.print(U32.show(outside(Maybe.default(&2, Nat, Nat.read(word), 99n), U32.from_nat(String.length(word)) / 9)))
      case _: IO.print("which?")
