# One leaf of many stops the run, in words that it has computed.
import Base

def tree(+depth: Nat, +i: U32) -> U32:
  match depth:
    case 0n:
      if U32.is_eq(i, 700):
        Unit{} = Run.stop("leaf " ++ U32.show(i) ++ " is λ")
        0
      else:
        i
    case 1n+p:
      a b = tree(p, 2 * i) tree(p, 2 * i + 1)
      a + b

def main() -> U32:
  tree(10n, 0)
