# Regions are followed into lambdas, higher-order defs, templates and the steps of a `do` block.
import Base

def both(f: Array<U32> -> Array<U32>, g: Array<U32> -> Array<U32>, a: Array<U32>) -> Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  l r = f(lo) g(hi)
  Array.node(U32, l, r)

def tree(~leaf: Array<U32> -> Array<U32>, +depth: Nat, a: Array<U32>) -> Array<U32>:
  match depth:
    case 0n: leaf(a)
    case 1n+p:
      (lo, hi) = Array.halves(U32, a)
      l r = tree(~leaf, p, lo) tree(~leaf, p, hi)
      Array.node(U32, l, r)

def mark(a: Array<U32>) -> Array<U32>:
  a[0] <- 7

# The lower half, and what puts it back.
def borrow_lower(a: Array<U32>) -> Array<U32> & (Array<U32> -> Array<U32>):
  (lo, hi) = Array.halves(U32, a)
  (lo, back => Array.node(U32, back, hi))

def touch(a: Array<U32>) -> IO(Array<U32>):
  do IO<Array<U32>>:
    IO.print("touching")
    return a[1] <- 9

@in_place
def slowly(a: Array<U32>) -> IO(Array<U32>):
  (lo, hi) = Array.halves(U32, a)
  do IO<Array<U32>>:
    l : Array<U32> <- touch(lo)
    r : Array<U32> <- touch(hi)
    return Array.node(U32, l, r)

def main() -> IO(Unit):
  (lo, restore) = borrow_lower(both(x => tree(~mark, 1n, x), x => x, [0 : U32 ^ 3n]))
  do IO<Unit>:
    a : Array<U32> <- slowly(restore(lo[3] <- 5))
    IO.print(List.show(~&1, ~U32, ~U32.show, Array.to_list(~U32, a)))

#= cells_copied: 0
#|touching
#|touching
#|[7, 9, 7, 5, 0, 9, 0, 0]
