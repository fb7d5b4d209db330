# Bitonic sort of scrambled keys in a tree of nested pairs. The checksum depends on the order of the leaves.
# Like Bend 1, it gives the low 24 bits.
import Base

def size() -> Nat:
  16n

def Tree(depth: Nat) -> Type:
  match depth:
    case 0n:
      U32
    case 1n+p:
      Tree(p) & Tree(p)

def keys(+depth: Nat, +index: U32) -> Tree(depth):
  match depth:
    case 0n:
      U32.and(index * 40503 + 12345, 65535)
    case 1n+p:
      l r = keys(p, index * 2) keys(p, index * 2 + 1)
      (l, r)

# Compares two trees leaf by leaf. The first gets the smaller keys, unless `down`.
def exchange(+depth: Nat, +down: Bool, xs: Tree(depth), ys: Tree(depth)) -> Tree(depth) & Tree(depth):
  match depth:
    case 0n:
      +x = xs
      +y = ys
      if Bool.xor(U32.is_gt(x, y), down):
        (y, x)
      else:
        (x, y)
    case 1n+p:
      (x0, x1) = xs
      (y0, y1) = ys
      first second = exchange(p, down, x0, y0) exchange(p, down, x1, y1)
      (lo0, hi0) = first
      (lo1, hi1) = second
      ((lo0, lo1), (hi0, hi1))

# Sorts a bitonic tree.
def merge(+depth: Nat, +down: Bool, tree: Tree(depth)) -> Tree(depth):
  match depth:
    case 0n:
      tree
    case 1n+p:
      (left, right) = tree
      (lo, hi) = exchange(p, down, left, right)
      l r = merge(p, down, lo) merge(p, down, hi)
      (l, r)

def sort(+depth: Nat, down: Bool, tree: Tree(depth)) -> Tree(depth):
  match depth:
    case 0n:
      tree
    case 1n+p:
      (left, right) = tree
      l r = sort(p, False{}, left) sort(p, True{}, right)
      merge(1n+p, down, (l, r))

def checksum(+depth: Nat, tree: Tree(depth)) -> U32:
  match depth:
    case 0n:
      tree
    case 1n+p:
      (left, right) = tree
      l r = checksum(p, left) checksum(p, right)
      l * 31 + r * 2

def main() -> U32:
  U32.and(checksum(size(), sort(size(), False{}, keys(size(), 0))), 16777215)

#: tiny 5
#: larger 19
#: again 19
#: reducer 16
#|5747774
