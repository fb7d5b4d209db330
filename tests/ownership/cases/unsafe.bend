# Nothing is proved in `@unsafe` code, or of what has passed through it. Safe code beside it keeps its proofs.
import Base

@unsafe
def twice(a: Array<U32>) -> Array<U32>:
  (x, y) = Array.fork(U32, a)
  l r = Array.set(U32, x, 0, 1) Array.set(U32, y, 1, 2)
  Array.join(U32, l, r)

@unsafe
def rejoined(+a: Array<U32>) -> Array<U32> & Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  (Array.node(U32, lo, hi), a)

def through_unsafe(a: Array<U32>) -> Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  Array.node(U32, twice(lo), hi)

def still_safe(a: Array<U32>) -> Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  l r = Array.set(U32, lo, 3, 3) Array.set(U32, hi, 0, 4)
  Array.node(U32, l, r)

@unsafe
def call_twice(+f: U32 -> Array<U32>) -> Array<U32> & Array<U32>:
  (f(0), f(1))

def duplicated_closure(a: Array<U32>) -> Array<U32> & Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  call_twice(i => Array.node(U32, lo, hi))

@unsafe
def Greedy() -> Type:
  @+a: Array<U32> -> Array<U32> & Array<U32>

def duplicated_by_type(a: Array<U32>) -> Array<U32> & Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  double : Greedy() = x => (x, x)
  (first, second) = double(lo)
  (Array.node(U32, first, hi), second)

def drop(cells: Array<Frozen<U32>>) -> U32:
  0

def left_in_shared_cell(a: Array<U32>, cells: Array<Frozen<U32>>) -> Array<U32> & Array<Frozen<U32>>:
  (mine, theirs) = Array.fork(Frozen<U32>, cells)
  (a, zero) = Array.lend(U32, U32, a, v => drop(Array.set(Frozen<U32>, mine, 0, v)))
  (a, theirs)

def main() -> (Array<U32> & Array<U32>) & (Array<U32> & Array<U32>) & U32:
  (a, cells) = left_in_shared_cell([5 : U32 ^ 0n], ALeaf{Array.freeze(U32, [0 : U32 ^ 0n])})
  (a, old) = Array.swap(U32, a, 0, 6)
  (cells, reader) = Array.get(Frozen<U32>, cells, old)
  (duplicated_closure([1 : U32 ^ 1n]), duplicated_by_type([2 : U32 ^ 1n]), Frozen.get(U32, reader, 0))

#|(([1, 1], [1, 1]), ([2, 2], [2]), 5)
