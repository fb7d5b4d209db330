# One dependent chain of tail calls, in rounds of ten million. Like Bend 1, it gives the low 24 bits.
import Base

def size() -> Nat:
  5n

def steps(count: Nat, acc: U32) -> U32:
  match count:
    case 0n:
      acc
    case 1n+p:
      +left = p
      steps(left, U32.xor(acc * 3, U32.from_nat(left)))

def rounds(count: Nat, acc: U32) -> U32:
  match count:
    case 0n:
      acc
    case 1n+p:
      rounds(p, steps(10000000n, acc))

def main() -> U32:
  U32.and(rounds(size(), 1), 16777215)

#: tiny 1
#: larger 50
#: again 50
#: reducer 5
#|8880513
