# Matches at once on what a small def may give.
import Base

def half(+x: U32) -> Maybe<&2, U32>:
  if U32.is_even(x):
    Some{x / 2}
  else:
    None{}

def quarter(x: U32) -> Maybe<&2, U32>:
  match half(x):
    case None{}: None{}
    case Some{y}: half(y)

def rounds(left: Nat, +i: U32, found: U32) -> U32:
  match left:
    case 0n: found
    case 1n+p:
      match quarter(i):
        case None{}: rounds(p, i + 1, found)
        case Some{_}: rounds(p, i + 1, found + 1)

def main() -> U32:
  rounds(1024n, 0, 0)

#|256
