# A bulk operation inside another: each cell of the result is a reduction over a row.
import Base

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def size() -> U32:
  1000

type Operands is Data:
  Operands{matrix: FrozenSlice<U32>, vector: FrozenSlice<U32>}

type Row is Data:
  Row{pair: Operands, start: U32}

def term(row: Row, +j: U32) -> U32:
  Row{Operands{matrix, vector}, start} = row
  FrozenSlice.get(U32, vector, j) * FrozenSlice.get(U32, matrix, j + start)

def dot(pair: Operands, +i: U32) -> U32:
  Range.reduce(~U32, ~Row, ~(row => j => term(row, j)), ~U32.add, Row{pair, i * size()}, 0, size(), 0) + i

def noises(count: U32) -> FrozenSlice<U32>:
  Slice.freeze(U32, Slice.tabulate(~U32, ~Unit, ~(_ => i => noise(i)), Unit{}, count))

def power(left: Nat, +matrix: FrozenSlice<U32>, vector: FrozenSlice<U32>) -> FrozenSlice<U32>:
  match left:
    case 0n: vector
    case 1n+p:
      next = Slice.tabulate(~U32, ~Operands, ~(pair => i => dot(pair, i)), Operands{matrix, vector}, size())
      power(p, matrix, Slice.freeze(U32, next))

def main() -> IO(Unit):
  IO.print(U32.show(FrozenSlice.total(~U32, ~U32.add, power(4000n, noises(size() * size()), noises(size())))))

#: tiny 37
#|729339965
