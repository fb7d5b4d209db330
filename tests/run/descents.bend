# Updates that go down one child of each node: of a search tree, whose old versions stay as they were, and of a trie.
import Base

type Tree is Data:
  Tip{}
  Node{left: Tree, key: U32, right: Tree}

def insert(tree: Tree, +new: U32) -> Tree:
  match tree:
    case Tip{}: Node{Tip{}, new, Tip{}}
    case Node{left, +key, right}:
      if new < key:
        Node{insert(left, new), key, right}
      else:
        Node{left, key, insert(right, new)}

# The two sides pass on different numbers.
def mark(tree: Tree, +path: U32) -> Tree:
  match tree:
    case Tip{}: Node{Tip{}, path, Tip{}}
    case Node{left, key, right}:
      if U32.is_even(path):
        Node{left, key, mark(right, path / 2)}
      else:
        Node{mark(left, path / 2 + 7), key, right}

# One side swaps the children, so this must branch.
def skew(tree: Tree, +path: U32) -> Tree:
  match tree:
    case Tip{}: Node{Tip{}, path, Tip{}}
    case Node{left, key, right}:
      if U32.is_even(path):
        Node{right, key, skew(left, path / 2)}
      else:
        Node{skew(left, path / 2), key, right}

def digest(tree: Tree) -> U32:
  match tree:
    case Tip{}: 1
    case Node{left, key, right}: digest(left) * 31 + digest(right) * 17 + key

def grow(left: Nat, +i: U32, +tree: Tree) -> U32:
  match left:
    case 0n: digest(tree)
    case 1n+p:
      +noise = (i * 2654435761) >> 12n
      later = grow(p, i + 1, skew(mark(insert(tree, noise), noise), i))
      later * 3 + digest(tree)

def main() -> U32:
  grow(60n, 1, Tip{})

#|3461118244
