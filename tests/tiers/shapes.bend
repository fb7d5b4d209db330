# The sum of (i * i) xor i over the first 2^20 numbers, by whichever shape of computation the argument names.
import Base

def term(+i: U32) -> U32:
  U32.xor(i * i, i)

def loop(n: Nat, +i: U32, sum: U32) -> U32:
  match n:
    case 0n:
      sum
    case 1n+p:
      loop(p, i + 1, sum + term(i))

def deep(n: Nat, +i: U32) -> U32:
  match n:
    case 0n:
      0
    case 1n+p:
      term(i) + deep(p, i + 1)

def tree(+depth: Nat, +i: U32) -> U32:
  match depth:
    case 0n:
      term(i)
    case 1n+p:
      l r = tree(p, i * 2) tree(p, i * 2 + 1)
      l + r

def closures(n: Nat, +i: U32) -> U32 -> U32:
  match n:
    case 0n:
      sum => sum
    case 1n+p:
      sum => closures(p, i + 1)(sum + term(i))

def by(+shape: String) -> U32:
  if String.eq(shape, "loop"):
    loop(1048576n, 0, 0)
  elif String.eq(shape, "deep"):
    deep(1048576n, 0)
  elif String.eq(shape, "tree"):
    tree(20n, 0)
  else:
    closures(1048576n, 0)(0)

def last(words: List<String>, seen: String) -> String:
  match words:
    case Nil{}:
      seen
    case Con{word, rest}:
      last(rest, word)

def main() -> IO(Unit):
  do IO<Unit>:
    words : List<String> <- IO.args()
    IO.print(U32.show(by(last(words, ""))))
