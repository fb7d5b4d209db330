# Looks keys up in a search tree that outlives the lookups.
import Base

type Tree is Data:
  Tip{}
  Node{key: U32, lo: Tree, hi: Tree}

def insert(tree: Tree, +key: U32) -> Tree:
  match tree:
    case Tip{}: Node{key, Tip{}, Tip{}}
    case Node{+here, lo, hi}:
      if U32.is_lt(key, here):
        Node{here, insert(lo, key), hi}
      else:
        Node{here, lo, insert(hi, key)}

def find(tree: Tree, +key: U32) -> Bool:
  match tree:
    case Tip{}: False{}
    case Node{+here, lo, hi}:
      if U32.is_eq(key, here):
        True{}
      elif U32.is_lt(key, here):
        find(lo, key)
      else:
        find(hi, key)

def evens(left: Nat, +i: U32, tree: Tree) -> Tree:
  match left:
    case 0n: tree
    case 1n+p: evens(p, i + 1, insert(tree, i * 37 % 64 * 2))

def hits(left: Nat, +i: U32, +tree: Tree, found: U32) -> U32:
  match left:
    case 0n: found
    case 1n+p: hits(p, i + 1, tree, found + Bool.pick(U32, find(tree, i % 128), 1, 0))

def main() -> U32:
  hits(1024n, 0, evens(64n, 0, Tip{}), 0)

#|512
