# Parallel loops with serial loops inside, which are turned inside out. The lengths leave a short last block.
import Base

type Operands is Data:
  Operands{+cells: FrozenSlice<F32>, +depth: U32}

def width() -> U32:
  5003

def column(left: Nat, +k: U32, +j: U32, +cells: FrozenSlice<F32>, total: F32) -> F32:
  match left:
    case 0n: total
    case 1n+p: column(p, k + 1, j, cells, F32.fma(cells[k], cells[k * width() + j], total))

def if_large(+x: F32, y: F32) -> F32:
  if F32.is_lt(1.0, x):
    x - y
  else:
    x + 0.75

# Two values pass from one step to the next, and change places.
def orbit(left: Nat, +x: F32, +y: F32) -> F32:
  match left:
    case 0n: x + y
    case 1n+p: orbit(p, y * 0.5, if_large(x, y))

def columns(left: Nat, +depth: U32, +j: U32, +cells: FrozenSlice<F32>, +total: F32) -> F32:
  match left:
    case 0n: total
    case 1n+p: columns(p, depth, j, cells, column(U32.to_nat(depth), 1, j, cells, total) - total * 0.25)

def product(operands: Operands, +j: U32) -> F32:
  Operands{cells, depth} = operands
  column(U32.to_nat(depth), 0, j, cells, 0.0)

# A value and a truth outlive the loops, of which one lies in another and one in an arm.
def mixed(operands: Operands, +j: U32) -> F32:
  Operands{cells, depth} = operands
  +first = cells[j] * 3.0
  is_small = F32.is_lt(first, 1.0)
  +nested = columns(U32.to_nat(depth / 4), depth, j, cells, first)
  if U32.is_lt(depth, 19):
    Bool.pick(F32, is_small, first, nested)
  else:
    Bool.pick(F32, is_small, orbit(U32.to_nat(depth), first, nested), first)

def digest(cells: Slice<F32>) -> U32:
  FrozenSlice.reduce(~F32, ~U32, ~Unit, ~(_ => i => x => F32.bits(x) * (2 * i + 1)), ~U32.add, Unit{},
    Slice.freeze(F32, cells))

def products(operands: Operands, count: U32) -> U32:
  digest(Slice.tabulate(~F32, ~Operands, ~(o => j => product(o, j)), operands, count))

def mixtures(operands: Operands, +count: U32) -> U32:
  +cells = Slice.freeze(F32, Slice.tabulate(~F32, ~Operands, ~(o => j => mixed(o, j)), operands, count))
  F32.bits(cells[count / 2]) + digest(Slice.thaw(F32, cells))

def cases(+cells: FrozenSlice<F32>, depths: List<U32>) -> List<U32>:
  match depths:
    case Nil{}: []
    case +depth <> rest:
      products(Operands{cells, depth}, width() - depth) <> mixtures(Operands{cells, depth}, depth * 9 + 1) <> cases(cells, rest)

def main() -> List<U32>:
  cells = Slice.tabulate(~F32, ~Unit, ~(_ => i => U32.to_f32((i * 2654435761) >> 22n) / 1024.0), Unit{}, 24 * width())
  cases(Slice.freeze(F32, cells), [0, 1, 5, 22])
