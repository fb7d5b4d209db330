# A leaf that is matched and rebuilt keeps its region if it holds the same kind of number.
import Base

@in_place
def bump(a: Array<U32>) -> Array<U32>:
  match a:
    case ALeaf{x}: ALeaf{x + 1}
    case ANode{xs, ys}:
      l r = bump(xs) bump(ys)
      ANode{l, r}

# Copies 2.
def widen(a: Array<U32>) -> Array<U64>:
  match a:
    case ALeaf{x}: ALeaf{U32.to_u64(x)}
    case ANode{xs, ys}: ANode{widen(xs), widen(ys)}

# Each new leaf takes the place of the one emptied last, so these change places. Copies 2.
def reversed(a: Array<U32>) -> Array<U32>:
  match a:
    case ANode{ALeaf{x}, ALeaf{y}}: ANode{ALeaf{x}, ALeaf{y}}
    case other: other

def main() -> Array<U64>:
  widen(reversed(bump([1 : U32 ^ 1n])))

#= cells_copied: 4
#|[2u64, 2u64]
