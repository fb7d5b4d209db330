# Bitonic sort of the leaves of a binary tree, with a fork at every node.
import Base

# The tree has 2^size leaves.
def size() -> Nat:
  20n

type Tree is Type:
  Leaf{key: U32}
  Node{left: Tree, right: Tree}

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def grow(+depth: Nat, +i: U32) -> Tree:
  match depth:
    case 0n: Leaf{noise(i)}
    case 1n+p:
      left right = grow(p, 2 * i) grow(p, 2 * i + 1)
      Node{left, right}

# Puts each leaf of `a` in order with the leaf at the same place in `b`.
def exchange(a: Tree, b: Tree, +descends: Bool) -> Tree & Tree:
  match a b:
    case Leaf{+x} Leaf{+y}:
      if descends:
        (Leaf{U32.max(x, y)}, Leaf{U32.min(x, y)})
      else:
        (Leaf{U32.min(x, y)}, Leaf{U32.max(x, y)})
    case Node{a0, a1} Node{b0, b1}:
      left right = exchange(a0, b0, descends) exchange(a1, b1, descends)
      (a0, b0) = left
      (a1, b1) = right
      (Node{a0, a1}, Node{b0, b1})
    case a b: (a, b)

# Sorts a tree whose leaves rise and then fall.
def merge(+depth: Nat, tree: Tree, +descends: Bool) -> Tree:
  match depth tree:
    case 1n+p Node{left, right}:
      (left, right) = exchange(left, right, descends)
      left right = merge(p, left, descends) merge(p, right, descends)
      Node{left, right}
    case _ tree: tree

def sort(+depth: Nat, tree: Tree, descends: Bool) -> Tree:
  match depth tree:
    case 1n+p Node{left, right}:
      left right = sort(p, left, False{}) sort(p, right, True{})
      merge(1n+p, Node{left, right}, descends)
    case _ tree: tree

def digest(tree: Tree) -> U32:
  match tree:
    case Leaf{key}: key
    case Node{left, right}:
      x y = digest(left) digest(right)
      noise(x) + y

def main() -> IO(Unit):
  IO.print(U32.show(digest(sort(size(), grow(size(), 0), False{}))))

#: tiny 5
#: larger 23
#|2967771659
