# Spells, reverses and compares strings of up to six characters.
import Base

def palindromes(left: Nat, +i: U32, found: U32) -> U32:
  match left:
    case 0n: found
    case 1n+p:
      +digits = U32.show(i * 101)
      palindromes(p, i + 1, found + Bool.pick(U32, String.eq(digits, String.reverse(digits)), 1, 0))

def main() -> U32:
  palindromes(1024n, 0, 0)

#|60
