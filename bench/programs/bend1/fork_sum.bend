# Sums the indices below 2^depth by binary forking, and builds nothing. Like Bend 1, it gives the low 24 bits.
import Base

def size() -> Nat:
  24n

def fork_sum(depth: Nat, +index: U32) -> U32:
  match depth:
    case 0n:
      index
    case 1n+p:
      +d = p
      l r = fork_sum(d, index * 2) fork_sum(d, index * 2 + 1)
      l + r

def main() -> U32:
  U32.and(fork_sum(size(), 0), 16777215)

#: tiny 6
#: larger 27
#: again 27
#: reducer 24
#|8388608
