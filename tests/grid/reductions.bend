# Reductions of narrow and wide values, of terms with a loop in them, and by an operator that allows any order.
import Base
import ./common.bend as Common

def stir(left: Nat, x: U32) -> U32:
  match left:
    case 0n: x
    case 1n+p: stir(p, Common.mix(x))

def stirred(+x: U32) -> U32:
  stir(U32.to_nat(x % 3), x)

def work(count: U32) -> List<U32>:
  +xs = Common.mixed(count)
  wide = FrozenSlice.reduce(~U32, ~F64, ~Unit, ~(_ => _ => x => U32.to_f64(x % 1000) / 7.0f64),
    ~(a => b => a * 0.75f64 + b), Unit{}, xs)
  [FrozenSlice.total(~U32, ~(a => b => Common.tangle(a, b)), xs), F64.to_u32(wide * 1000.0f64),
    FrozenSlice.reduce(~U32, ~U32, ~Unit, ~(_ => _ => x => stirred(x)), ~(a => b => Common.tangle(a, b)), Unit{}, xs),
    Common.digest(xs)]

def main() -> IO(Unit):
  Common.run(~(count => work(count)))
