# A tree that reaches a match under two names, by way of branches, is not rebuilt where it lies.
import Base

type Tree is Data:
  Leaf{}
  Node{l: Tree, v: U32, r: Tree}

def keep(c: U32, t: Tree) -> Tree & U32:
  if c < 5:
    (t, 1)
  else:
    (t, 2)

def bump(+d: Nat, +c: U32, t: Tree) -> Tree & Tree:
  match d:
    case 0n:
      (+u, i) = keep(c, t)
      (w, j) = keep(c * c, u)
      match u:
        case Leaf{}: (w, Leaf{})
        case Node{l, v, r}: (w, Node{l, v + i + j, r})
    case 1n+p:
      match t:
        case Leaf{}: (Leaf{}, Leaf{})
        case Node{l, v, r}:
          (a, x) = bump(p, c + 1, l)
          (b, y) = bump(p, c + 2, r)
          (Node{a, v, b}, Node{x, 0, y})

def full(+d: Nat) -> Tree:
  match d:
    case 0n: Leaf{}
    case 1n+p: Node{full(p), 10, full(p)}

def main() -> Tree & Tree:
  bump(1n, 0, full(2n))

#|(Node{Node{Leaf{}, 10, Leaf{}}, 10, Node{Leaf{}, 10, Leaf{}}}, Node{Node{Leaf{}, 12, Leaf{}}, 0, Node{Leaf{}, 12, Leaf{}}})
