# An array that is matched down to its leaves and rebuilt stays where it is, if the new cells are stored like the old.
import Base

def relabel(~A: Type, ~B: Type, ~f: U32 -> A -> B, a: Array<A>, +path: U32) -> Array<B>:
  match a:
    case ALeaf{x}:
      if U32.is_even(path): ALeaf{f(path, x)}
      else: ALeaf{f(path + 100, x)}
    case ANode{xs, ys}:
      l r = relabel(~A, ~B, ~f, xs, path * 2) relabel(~A, ~B, ~f, ys, path * 2 + 1)
      ANode{l, r}

def main() -> Array<U32> & Array<String> & Array<String>:
  (relabel(~U32, ~U32, ~U32.add, [10 : U32 ^ 2n], 0),
   relabel(~String, ~String, ~(i => s => s ++ U32.show(i)), ["n" : String ^ 2n], 0),
   relabel(~U32, ~String, ~(i => x => U32.show(i)), [0 : U32 ^ 1n], 0))

# Only the last changes its layout.
#= cells_copied: 2
#|([10, 111, 12, 113], ["n0", "n101", "n2", "n103"], ["0", "101"])
