# Maps over a tree again and again. Each node is rebuilt where it was, and a leaf is no node at all.
import Base

type Tree is Type:
  Leaf{value: U32}
  Node{left: Tree, right: Tree}

def grow(+depth: Nat) -> Tree:
  match depth:
    case 0n: Leaf{0}
    case 1n+p: Node{grow(p), grow(p)}

def bump(tree: Tree) -> Tree:
  match tree:
    case Leaf{value}: Leaf{value + 1}
    case Node{left, right}:
      l r = bump(left) bump(right)
      Node{r, l}

def total(tree: Tree) -> U32:
  match tree:
    case Leaf{value}: value
    case Node{left, right}: total(left) + total(right)

def rounds(left: Nat, tree: Tree) -> Tree:
  match left:
    case 0n: tree
    case 1n+p: rounds(p, bump(tree))

def main() -> U32:
  total(rounds(1024n, grow(3n)))

#|8192
