# The promise covers a def's own code, its lambdas, and the defs that it calls.
import Base

def glue(x: Array<U32>, y: Array<U32>) -> Array<U32>:
  Array.node(U32, x, y)

@in_place
def flip(a: Array<U32>) -> Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  glue(hi, lo)

@in_place
def peek(a: Array<U32>) -> Array<U32> & Frozen<U32>:
  Array.lend(U32, Frozen<U32>, a, v => v)

@in_place
def later(a: Array<U32>) -> IO(Array<U32>):
  do IO<Array<U32>>:
    IO.print("doubling")
    return ANode{a, [0 : U32 ^ 1n]}

@in_place
def in_base(a: Array<U32>) -> Array<U32> & U32:
  Array.size.node(U32, a, ([0 : U32 ^ 1n], 2))

@unsafe @in_place
def unsafe_first(a: Array<U32>) -> Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  Array.node(U32, lo, hi)

@in_place
@unsafe
def unsafe_second(a: Array<U32>) -> Array<U32> & U32:
  Array.lend(U32, U32, a, v => 0)

def main() -> U32:
  0
