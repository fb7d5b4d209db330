import Base

def overlap(a: Array<U32>) -> Array<U32> & Array<U32>:
  match a:
    case ALeaf{x}: (ALeaf{x}, ALeaf{0})
    case ANode{lo, hi}: (lo, a)
