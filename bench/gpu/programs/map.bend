# A round rewrites every cell in place.
import Base
import ./common.bend as Common

def repeat(left: Nat, xs: Array<U32>) -> Array<U32>:
  match left:
    case 0n: xs
    case 1n+p: repeat(p, Array.update(~U32, ~Unit, ~(_ => i => x => x * 3 + i), Unit{}, xs))

def main() -> IO(Unit):
  Common.run(~(rounds => Common.digest(repeat(rounds, Common.cells()))))
