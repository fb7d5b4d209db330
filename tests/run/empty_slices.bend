# A slice may be empty: new, from a split at either end, and through every operation that has an answer for one.
import Base

type Point is Data:
  Point{+x: F32, +y: F32}

# Splits off nothing at each end, drops the middle first, and joins the ends to new cells.
def ends(s: Slice<String>) -> Slice<String>:
  (front, rest) = Slice.split_at(String, s, 0)
  (_, back) = Slice.split_at(String, rest, 2)
  (back, copy) = Slice.clone(String, back)
  Slice.join(String, Slice.join(String, front, Slice.new(String, 1, "b")), Slice.join(String, back, copy))

@in_place
def rejoined(s: Slice<U32>, at: U32) -> Slice<U32>:
  (left, right) = Slice.split_at(U32, s, at)
  left right = Slice.update(~U32, ~Unit, ~(_ => i => x => x + i), Unit{}, left) Slice.prefixes(~U32, ~U32.add, right)
  Slice.join(U32, left, right)

# It halves down to at most one cell, so an empty slice is a leaf.
def leaves(+fuel: Nat, s: Slice<U32>) -> Slice<U32> & U32:
  (s, +size) = Slice.size(U32, s)
  match fuel:
    case 0n: (s, 1)
    case 1n+p:
      if U32.is_le(size, 1):
        (s, 1)
      else:
        (left, right) = Slice.split_at(U32, s, size / 2)
        l r = leaves(p, left) leaves(p, right)
        (left, m) = l
        (right, n) = r
        (Slice.join(U32, left, right), m + n)

def each(+n: U32) -> Slice<Point> & Slice<U32> & Slice<U32> & Slice<U32> & List<&2, U32> & U32:
  +cells = Slice.freeze(U32, Slice.tabulate(~U32, ~Unit, ~(_ => i => i + 1), Unit{}, n))
  (Slice.tabulate(~Point, ~Unit, ~(_ => i => Point{0.0, 1.0}), Unit{}, n),
    FrozenSlice.scan(~U32, ~U32, ~Unit, ~(_ => _ => x => x), ~U32.add, Unit{}, cells),
    FrozenSlice.reduce_segments(~U32, ~U32, ~Unit, ~(_ => _ => x => x), ~U32.add, Unit{}, cells, 2),
    Slice.histogram(~U32, ~Unit, ~(_ => i => (i, 5)), ~U32.add, Unit{}, n, Slice.thaw(U32, cells)),
    Slice.to_list(U32, Slice.thaw(U32, cells)), Pair.snd(Slice<U32>, U32, leaves(32n, Slice.new(U32, n, 0))))

def all(sizes: List<U32>) -> List<(Slice<Point> & Slice<U32> & Slice<U32> & Slice<U32> & List<&2, U32> & U32)>:
  match sizes:
    case []: []
    case n <> rest: each(n) <> all(rest)

def main() -> Slice<String> & Slice<String> & Slice<U32> & Slice<U32>
  & List<(Slice<Point> & Slice<U32> & Slice<U32> & Slice<U32> & List<&2, U32> & U32)>:
  (Slice.new(String, 0, "unused" ++ " text"), ends(Slice.new(String, 2, "a")), rejoined(Slice.new(U32, 3, 2), 0),
    rejoined(Slice.new(U32, 3, 2), 3), all([0, 2]))

#|([], ["b"], [2, 4, 6], [2, 3, 4], [([], [], [], [], [], 1), ([Point{0.0, 1.0}, Point{0.0, 1.0}], [1, 3], [3], [6, 7], [1, 2], 2)])
