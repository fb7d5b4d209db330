# The host and the device take turns with one array, its clone and its halves; and with cells of other kinds.
import Base
import ./common.bend as Common

def step(xs: Array<U32>) -> Array<U32>:
  Array.update(~U32, ~Unit, ~(_ => i => x => x * 3 + i), Unit{}, xs)

def serial(left: Nat, +i: U32, +xs: Frozen<U32>, hash: U32) -> U32:
  match left:
    case 0n: hash
    case 1n+p: serial(p, i + 1, xs, Common.tangle(hash, Frozen.get(U32, xs, i)))

def flags(left: Nat, +i: U32, +xs: FrozenSlice<Bool>, found: U32) -> U32:
  match left:
    case 0n: found
    case 1n+p: flags(p, i + 1, xs, found + Bool.pick(U32, FrozenSlice.get(Bool, xs, i), 1, 0))

def wide() -> U32:
  (_, sum) = Array.total(~F64, ~F64.add, Array.new(F64, 12n, 1.0f64))
  F64.to_u32(sum)

def main() -> List<U32> & Array<U32>:
  (xs, copy) = Array.clone(U32, step(Array.new(U32, 12n, 7)))
  (xs, +first) = Array.lend(U32, U32, xs, v => serial(4096n, 0, v, 0))
  (lo, hi) = Array.halves(U32, Array.set(U32, xs, 5, first))
  xs = Array.freeze(U32, step(Array.node(U32, step(hi), lo)))
  truths = Slice.tabulate(~Bool, ~Unit, ~(_ => i => U32.is_zero(Common.mix(i) % 3)), Unit{}, 300)
  ([first, Common.digest_array(step(copy)), serial(4096n, 0, xs, 0), flags(300n, 0, Slice.freeze(Bool, truths), 0), wide()],
    step(Array.new(U32, 1n, 1)))
