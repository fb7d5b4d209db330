# Reductions within maps: along the 9 rows of a matrix, and across them.
import Base
import ./common.bend as Common

type Line is Data:
  Line{cells: FrozenSlice<U32>, number: U32}

def at(line: Line, j: U32) -> U32:
  Line{cells, start} = line
  FrozenSlice.get(U32, cells, start + j)

def across(line: Line, j: U32) -> U32:
  Line{+cells, column} = line
  FrozenSlice.get(U32, cells, (j * 9 + column) % FrozenSlice.size(U32, cells))

def row(~op: U32 -> U32 -> U32, matrix: Line, i: U32) -> U32:
  Line{cells, +width} = matrix
  Range.reduce(~U32, ~Line, ~(line => j => at(line, j)), ~op, Line{cells, i * width}, 0, width, 0)

def column(cells: FrozenSlice<U32>, i: U32, height: U32) -> U32:
  Range.reduce(~U32, ~Line, ~(line => j => across(line, j)), ~(a => b => Common.tangle(a, b)), Line{cells, i}, 0, height, 0)

def ordered_rows(matrix: Line) -> Slice<U32>:
  Slice.tabulate(~U32, ~Line, ~(matrix => i => row(~(a => b => Common.tangle(a, b)), matrix, i)), matrix, 9)

def greatest_of_rows(matrix: Line) -> Slice<U32>:
  Slice.tabulate(~U32, ~Line, ~(matrix => i => row(~U32.max, matrix, i)), matrix, 9)

def odd_columns(cells: FrozenSlice<U32>) -> Slice<U32>:
  Slice.tabulate(~U32, ~FrozenSlice<U32>, ~(cells => i => column(cells, i, 77)), cells, 9)

def even_columns(cells: FrozenSlice<U32>) -> Slice<U32>:
  Slice.tabulate(~U32, ~FrozenSlice<U32>, ~(cells => i => column(cells, i, 48)), cells, 9)

def add_up(left: Nat, +i: U32, +xs: FrozenSlice<U32>, sum: U32) -> U32:
  match left:
    case 0n: sum
    case 1n+p: add_up(p, i + 1, xs, sum + FrozenSlice.get(U32, xs, i) * (2 * i + 1))

# A loop, which is not fused with the map that made the cells.
def digest(xs: Slice<U32>) -> U32:
  add_up(9n, 0, Slice.freeze(U32, xs), 0)

def work(+width: U32) -> List<U32>:
  +cells = Common.mixed(9 * width)
  [digest(ordered_rows(Line{cells, width})), digest(greatest_of_rows(Line{cells, width})),
    digest(odd_columns(cells)), digest(even_columns(cells))]

def main() -> IO(Unit):
  Common.run(~(width => work(width)))
