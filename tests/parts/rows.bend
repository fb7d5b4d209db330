# Parts and loans in hot loops. The program's argument says how many rounds there are.
import Base

def dot(left: Nat, +d: U32, +p: &Slice<U32>, +q: &Slice<U32>, sum: U32) -> U32:
  match left:
    case 0n: sum
    case 1n+more: dot(more, d + 1, p, q, sum + p[d] * q[d])

# It is no loop, and is never inlined.
def halving(depth: Nat, +p: &Slice<U32>) -> U32:
  +n = FrozenSlice.size(U32, p)
  match depth:
    case 0n: p[0]
    case 1n+ +less:
      low = halving(less, FrozenTensor.range(U32, 1n, p, 0n, 0, n / 2, 1))
      low * 3 + halving(less, FrozenTensor.range(U32, 1n, p, 0n, n / 2, n, 1))

def row(m: &Tile<U32>, i: U32) -> &Slice<U32>:
  FrozenTensor.index(U32, 1n, m, 0n, i)

def read_rows(left: Nat, +i: U32, +m: &Tile<U32>, sum: U32) -> U32:
  match left:
    case 0n: sum
    case 1n+more:
      +p = row(m, i % 8)
      read_rows(more, i + 1, m, sum + dot(U32.to_nat(FrozenSlice.size(U32, p)), 0, p, row(m, 0), 0) + halving(2n, p))

def add(left: Nat, +d: U32, +x: U32, v: Slice<U32>) -> Slice<U32>:
  match left:
    case 0n: v
    case 1n+more:
      (v, old) = v[d]
      add(more, d + 1, x, Slice.set(U32, v, d, old + x))

def lend_and_write(left: Nat, +i: U32, m: Tile<U32>) -> Tile<U32>:
  match left:
    case 0n: m
    case 1n+more:
      (m, x) = Tensor.lend(U32, 2n, U32, m, f => halving(2n, row(f, i % 8)))
      (m, n) = Tile.columns(U32, m)
      lend_and_write(more, i + 1, Tensor.with_index(U32, 1n, m, 0n, (i + 1) % 8, v => add(U32.to_nat(n), 0, x, v)))

def play(+rounds: Nat) -> U32:
  m = Tile.from_slice(U32, Slice.tabulate(~U32, ~Unit, ~(_ => i => i), Unit{}, 512), 8, 64)
  read_rows(rounds, 0, Tensor.freeze(U32, 2n, lend_and_write(rounds, 0, m)), 0)

def main() -> IO(Unit):
  do IO<Unit>:
    arguments : List<String> <- IO.args()
    match arguments:
      case [_, word]: IO.print(U32.show(play(Maybe.default(&2, Nat, Nat.read(word), 0n))))
      case _: IO.print("how many?")
