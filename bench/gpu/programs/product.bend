# A round adds the product of two matrices to a third.
import Base
import ./common.bend as Common
import ../../programs/matmul.bend as Matmul

def repeat(left: Nat, +a: Frozen<F32>, +b: Frozen<F32>, c: Array<F32>) -> Array<F32>:
  match left:
    case 0n: c
    case 1n+p: repeat(p, a, b, Matmul.product(Matmul.size(), 0, a, b, c))

def work(rounds: Nat) -> U32:
  c = Array.freeze(F32, repeat(rounds, Matmul.matrix(1), Matmul.matrix(1000003), Matmul.zeros()))
  Frozen.reduce(~F32, ~U32, ~Unit, ~(_ => i => x => F32.bits(x) * (2 * i + 1)), ~U32.add, Unit{}, c)

def main() -> IO(Unit):
  Common.run(~(rounds => work(rounds)))
