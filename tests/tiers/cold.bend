# Follows the defs of shapes.bend, with a long list in the place of the capitals.
def fold(xs: List<U32>, x: U32) -> U32:
  match xs:
    case Nil{}:
      x
    case Con{by, rest}:
      fold(rest, x * 3 + by)

def apply_all(fs: List<(U32 -> U32)>, x: U32) -> U32:
  match fs:
    case Nil{}:
      x
    case Con{f, rest}:
      apply_all(rest, f(x))

def main() -> U32:
  apply_all([x => x + tree(20n, 0), x => fold([NUMBERS], x)], 0)
