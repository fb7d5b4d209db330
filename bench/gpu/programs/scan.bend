# A round leaves the prefix sums in place.
import Base
import ./common.bend as Common

def repeat(left: Nat, xs: Array<U32>) -> Array<U32>:
  match left:
    case 0n: xs
    case 1n+p: repeat(p, Array.prefixes(~U32, ~U32.add, xs))

def main() -> IO(Unit):
  Common.run(~(rounds => Common.digest(repeat(rounds, Common.cells()))))
