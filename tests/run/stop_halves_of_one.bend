# One cell has no halves. What was printed before is not lost.
import Base

def cut(a: Array<U32>) -> String:
  (lo, hi) = Array.halves(U32, a)
  "cut"

def main() -> IO(Unit):
  do IO<Unit>:
    IO.print(cut([0 : U32 ^ 1n]))
    IO.print(cut([0 : U32 ^ 0n]))

#|cut
#!bend: runtime fail-stop: an array of one cell has no halves
