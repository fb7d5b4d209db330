# Loops whose tests are all of the counter, or of what does not change. Each must get a plain body.
import Base

type Row is Data:
  Row{+cells: FrozenSlice<U32>, +length: U32}

def assert(holds: Bool, n: U32) -> U32:
  if holds:
    n
  else:
    match Run.stop("it does not hold"):
      case Unit{}: n

def wrapped(row: Row, +i: U32) -> U32:
  Row{cells, length} = row
  cells[Index.wrap(i, -2i32, length)] * 3 + cells[Index.wrap(i, 1i32, length)]

def clamped(row: Row, +i: U32) -> U32:
  Row{cells, length} = row
  cells[Index.clamp(i, -1i32, length)] * 3 + cells[Index.clamp(i, 3i32, length)] + cells[Index.wrap(length, 2i32, length)]

def tested(row: Row, +i: U32) -> U32:
  Row{cells, length} = row
  cells[Run.band(i, 0, length)] * Run.divisor(U32, length, U32.is_zero(length)) + assert(U32.is_ne(i, length), i)

def all_wrapped(row: Row, count: U32) -> Slice<U32>:
  Slice.tabulate(~U32, ~Row, ~(r => i => wrapped(r, i)), row, count)

def all_clamped(row: Row, count: U32) -> Slice<U32>:
  Slice.tabulate(~U32, ~Row, ~(r => i => clamped(r, i)), row, count)

def all_tested(row: Row, count: U32) -> Slice<U32>:
  Slice.tabulate(~U32, ~Row, ~(r => i => tested(r, i)), row, count)

def cases(lengths: List<U32>) -> List<List<&2, U32>>:
  match lengths:
    case Nil{}: []
    case +n <> rest:
      +row = {Row{Slice.freeze(U32, Slice.tabulate(~U32, ~Unit, ~(_ => i => i * i), Unit{}, n)), n} : Row}
      Slice.to_list(U32, all_wrapped(row, n)) <> Slice.to_list(U32, all_clamped(row, n))
        <> Slice.to_list(U32, all_tested(row, n)) <> cases(rest)

def main() -> List<List<&2, U32>>:
  cases([1, 2, 5, 40])
