# Every join here may copy, and none may be called in place.
import Base

def swapped(a: Array<U32>) -> Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  Array.node(U32, hi, lo)

def cut(a: Array<U32>) -> Array<U32> & Array<U32>:
  Array.halves(U32, a)

def one_split_run_twice(a: Array<U32>, b: Array<U32>) -> Array<U32>:
  (a0, a1) = cut(a)
  (b0, b1) = cut(b)
  Array.node(U32, a0, b1)

def exchange(n: Nat, x: Array<U32>, y: Array<U32>) -> Array<U32>:
  match n:
    case 0n: Array.node(U32, x, y)
    case 1n+p: exchange(p, y, x)

def exchanged_in_a_loop(n: Nat, a: Array<U32>) -> Array<U32>:
  (lo, hi) = cut(a)
  exchange(n, lo, hi)

def after_a_copy(a: Array<U32>) -> Array<U32>:
  (lo, hi) = cut(a)
  Array.node(U32, swapped(lo), hi)

def on_one_path(renew: Bool, a: Array<U32>) -> Array<U32>:
  if renew: [0 : U32 ^ 1n]
  else: a

def perhaps_replaced(renew: Bool, a: Array<U32>) -> Array<U32>:
  (lo, hi) = cut(a)
  Array.node(U32, lo, on_one_path(renew, hi))

def thawed(a: Array<U32>) -> Array<U32>:
  (lo, hi) = cut(a)
  Array.node(U32, Array.thaw(U32, Array.freeze(U32, lo)), hi)

def unequal(s: Slice<U32>) -> Array<U32>:
  (x, y) = Slice.split_at(U32, s, 1)
  Array.node(U32, Slice.to_array(U32, x), Slice.to_array(U32, y))

def across_the_cut(t: Tile<U32>) -> Tile<U32>:
  (top, bottom) = Tile.split_rows(U32, t, 1)
  Tile.join_cols(U32, top, bottom)

def flattened(t: Tile<U32>) -> Tile<U32>:
  (left, right) = Tile.split_cols(U32, t, 1)
  Tile.join_cols(U32, Tile.from_slice(U32, Tile.to_slice(U32, left), 2, 1), right)

def unknown_function(f: Array<U32> -> Array<U32>, a: Array<U32>) -> Array<U32>:
  (lo, hi) = cut(a)
  Array.node(U32, f(lo), hi)

def never_called(x: Array<U32>, y: Array<U32>) -> Array<U32>:
  Array.node(U32, x, y)

def glue(x: Array<U32>, y: Array<U32>) -> Array<U32>:
  Array.node(U32, x, y)

# One good call does not excuse one made through a closure that was kept in a cell.
def also_called_from_a_cell(a: Array<U32>) -> Array<(Array<U32> -> Array<U32>)>:
  (lo, hi) = cut(a)
  whole = glue(lo, hi)
  ALeaf{other => glue(whole, other)}

def frozen_sides(+f: Frozen<U32>) -> Frozen<U32>:
  FNode{f, f}
