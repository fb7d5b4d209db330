# Builds a complete binary tree whose leaves count up, and sums it. Like Bend 1, it gives the low 24 bits.
import Base

def size() -> Nat:
  22n

type Bin is Data:
  Tip{value: U32}
  Fork{left: Bin, right: Bin}

def build(+depth: Nat, +index: U32) -> Bin:
  match depth:
    case 0n:
      Tip{index}
    case 1n+p:
      l r = build(p, index * 2) build(p, index * 2 + 1)
      Fork{l, r}

def total(tree: Bin) -> U32:
  match tree:
    case Tip{value}:
      value
    case Fork{left, right}:
      l r = total(left) total(right)
      l + r

def main() -> U32:
  U32.and(total(build(size(), 0)), 16777215)

#: tiny 6
#: larger 25
#: again 25
#: reducer 22
#|14680064
