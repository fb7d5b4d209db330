# A parallel loop, and a recursion of forks whose sides differ in size.
import Base
import ./common.bend as Common

def fib(n: Nat) -> U32:
  match n:
    case 0n: 0
    case 1n: 1
    case 2n++p:
      a b = fib(1n+p) fib(p)
      a + b

def main() -> U32:
  Common.digest(Common.mixed(fib(20n)))
