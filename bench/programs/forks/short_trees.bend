# Short fork trees in sequence. Each needs the result of the one before.
import Base

# The number of trees, each of 1,024 leaves.
def size() -> Nat:
  100000n

def tree(+depth: Nat, +x: U32) -> U32:
  match depth:
    case 0n: (x .^. (x >> 15n)) * 2246822519
    case 1n+p:
      l r = tree(p, 2 * x) tree(p, 2 * x + 1)
      l * 30 + r

def trees(left: Nat, seed: U32) -> U32:
  match left:
    case 0n: seed
    case 1n+p: trees(p, tree(10n, seed))

def main() -> U32:
  trees(size(), 1)

#: tiny 10
#: threads
#|787114057
