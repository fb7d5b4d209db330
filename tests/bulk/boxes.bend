# For each length and segment length: cells and environments that are not bare numbers, and operators that loop.
import Base
import ./cases.bend as Cases
import ./operators.bend as Op

def head(list: List<&2, U32>) -> U32:
  match list:
    case []: 0
    case x <> _: x

def stir_often(times: Nat, a: U32, +b: U32) -> U32:
  match times:
    case 0n: a
    case 1n+p: stir_often(p, Cases.stir(a, b), b)

def rank(order: Cmp) -> U32:
  match order:
    case LT{}: 1
    case EQ{}: 2
    case GT{}: 3

def count(text: String) -> U32:
  U32.from_nat(String.length(text))

def case_of(+n: U32, +s: U32) -> List<U32>:
  +ms = Slice.freeze(Op.Matrix, Slice.tabulate(~Op.Matrix, ~Unit, ~(_ => i => Op.matrix(Cases.noise(i))), Unit{}, n))
  +orders = Slice.freeze(Cmp, Slice.tabulate(~Cmp, ~List<&2, U32>, ~(l => i => U32.cmp(Cases.noise(i) % 3, head(l))), [1, s], n))
  +counts = Slice.freeze(Nat, FrozenSlice.scan(~Cmp, ~Nat, ~Unit, ~(_ => _ => o => U32.to_nat(rank(o))), ~Nat.add, Unit{}, orders))
  texts = Slice.update(~String, ~String, ~(e => i => x => Bool.pick(String, U32.is_even(i), x, e)), "abc", Slice.new(String, n, "z"))
  [Op.hash_matrix(FrozenSlice.total(~Op.Matrix, ~Op.product, ms)),
    Cases.digest(~Op.Matrix, ~Op.hash_matrix, Slice.prefixes(~Op.Matrix, ~Op.product, Slice.thaw(Op.Matrix, ms))),
    Cases.digest(~Nat, ~U32.from_nat, Slice.thaw(Nat, counts)),
    Cases.digest(~Cmp, ~rank, FrozenSlice.reduce_segments(~Cmp, ~Cmp, ~Unit, ~(_ => _ => o => o),
      ~(a => b => U32.cmp(rank(a), rank(b))), Unit{}, orders, s)),
    Cases.digest(~String, ~count, texts),
    Cases.digest(~U32, ~(x => x), FrozenSlice.scan(~Nat, ~U32, ~Unit, ~(_ => _ => x => U32.from_nat(x)),
      ~(a => b => stir_often(U32.to_nat(b % 3 + 1), a, b)), Unit{}, counts)),
    Cases.digest(~F32, ~F32.bits, Slice.histogram(~F32, ~U32, ~(s => i => (Cases.noise(i) % s, Cases.float(i))),
      ~F32.add, s, n, Slice.new(F32, s, 0.0)))]

def main() -> IO(Unit):
  Cases.run(~(n => s => case_of(n, s)))
