# Three parts rejoined in either association, two slices in step, and a cut whose place depends on the path.
import Base

def three(s: Slice<U32>) -> Slice<U32> & Slice<U32> & Slice<U32>:
  (left, rest) = Slice.split_at(U32, s, 2)
  (left, Slice.split_at(U32, rest, 1))

def left_first(s: Slice<U32>) -> Slice<U32>:
  (left, pivot, right) = three(s)
  l r = Slice.set(U32, left, 0, 1) Slice.set(U32, right, 0, 2)
  front = Slice.join(U32, l, pivot)
  Slice.join(U32, front, r)

def right_first(s: Slice<U32>) -> Slice<U32>:
  (front, right) = Slice.split_at(U32, s, 3)
  (left, pivot) = Slice.split_at(U32, front, 2)
  back = Slice.join(U32, Slice.set(U32, pivot, 0, 3), right)
  Slice.join(U32, left, back)

def in_step(+depth: Nat, xs: Slice<U32>, ys: Slice<U32>) -> Slice<U32> & Slice<U32>:
  match depth:
    case 0n:
      (same, x) = Slice.get(U32, xs, 0)
      (same, Slice.set(U32, ys, 0, x + 10))
    case 1n+p:
      (x0, x1) = Slice.split_at(U32, xs, 2)
      (y0, y1) = Slice.split_at(U32, ys, 1)
      l r = in_step(p, x0, y0) in_step(p, x1, y1)
      (a, b) = l
      (c, d) = r
      first = Slice.join(U32, a, c)
      (first, Slice.join(U32, b, d))

def somewhere(early: Bool, s: Slice<U32>) -> Slice<U32> & Slice<U32>:
  if early: Slice.split_at(U32, s, 1)
  else: Slice.split_at(U32, s, 4)

# Moves one cell at a time from the second slice to the first.
def slide(n: Nat, done: Slice<U32>, rest: Slice<U32>) -> Slice<U32>:
  match n:
    case 0n: Slice.join(U32, done, rest)
    case 1n+p:
      (next, later) = Slice.split_at(U32, rest, 1)
      slide(p, Slice.join(U32, done, next), later)

@in_place
def main() -> List<&2, U32> & List<&2, U32>:
  (head, tail) = somewhere(True{}, Slice.new(U32, 5, 0))
  (xs, ys) = in_step(1n, right_first(left_first(slide(2n, head, tail))), Slice.new(U32, 3, 0))
  (Slice.to_list(U32, xs), Slice.to_list(U32, ys))

#= cells_copied: 0
#|([1, 0, 3, 2, 0], [11, 13, 0])
