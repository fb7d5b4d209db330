# Two scalars take turns between passes. They depend on a sum, choose a cell, and feed the next map.
import Base
import ./common.bend as Common

def next(+sum: U32, a: U32) -> U32:
  if U32.is_zero(sum % 3): a .^. sum
  else: a + sum

def rounds(left: Nat, xs: Array<U32>, +a: U32, +b: U32) -> List<U32>:
  match left:
    case 0n: [a, b, Common.digest_array(xs)]
    case 1n+p:
      (xs, +sum) = Array.total(~U32, ~U32.add, xs)
      xs = Array.update(~U32, ~U32, ~(b => _ => x => x * 3 + b), b, Array.set(U32, xs, sum, a))
      rounds(p, xs, b, next(sum, a))

def work(count: U32) -> List<U32>:
  rounds(U32.to_nat(count), Array.tabulate(~U32, ~Unit, ~(_ => i => Common.mix(i)), Unit{}, 12n), 1, 2)

def main() -> IO(Unit):
  Common.run(~(count => work(count)))
