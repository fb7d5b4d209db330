# Trees that are rebuilt where they lie, alone and shared, and sums over them that become loops.
import Base

type Tree is Data:
  Leaf{key: U32}
  Node{left: Tree, right: Tree}

def grow(+depth: Nat, +i: U32) -> Tree:
  match depth:
    case 0n: Leaf{i * 5 % 16}
    case 1n+p: Node{grow(p, 2 * i), grow(p, 2 * i + 1)}

def mirror(tree: Tree) -> Tree:
  match tree:
    case Leaf{key}: Leaf{key}
    case Node{left, right}:
      a b = mirror(right) mirror(left)
      Node{a, b}

# The lesser keys, the number of exchanges, and the greater keys.
def order(a: Tree, b: Tree) -> Tree & U32 & Tree:
  match a b:
    case Leaf{+x} Leaf{+y}: (Leaf{U32.min(x, y)}, Bool.pick(U32, U32.is_gt(x, y), 1, 0), Leaf{U32.max(x, y)})
    case Node{a0, a1} Node{b0, b1}:
      left right = order(a0, b0) order(a1, b1)
      (a0, m, b0) = left
      (a1, n, b1) = right
      (Node{a0, a1}, m + n, Node{b0, b1})
    case a b: (b, 0, a)

def keys(tree: Tree, later: List<U32>) -> List<U32>:
  match tree:
    case Leaf{key}: key <> later
    case Node{left, right}: keys(left, keys(right, later))

# One path adds and another takes a maximum, so only one of them can use the total.
def score(tree: Tree, +adds: Bool) -> U32:
  match tree:
    case Leaf{key}: key
    case Node{left, right}:
      if adds:
        x y = score(left, False{}) score(right, False{})
        1 + (x + y)
      else:
        U32.max(score(left, True{}), score(right, True{}))

def main() -> List<List<U32>>:
  +tree = grow(3n, 0)
  (low, exchanges, high) = order(mirror(Node{tree, grow(3n, 1)}), Node{tree, tree})
  [keys(low, []), keys(high, []), keys(tree, []), [exchanges, score(tree, True{})]]

#|[[0, 5, 1, 12, 4, 2, 13, 3, 0, 5, 9, 4, 4, 9, 5, 0], [11, 6, 10, 15, 7, 9, 14, 8, 3, 14, 10, 15, 15, 10, 14, 3], [0, 5, 10, 15, 4, 9, 14, 3], [8, 45]]
