def array_run(left: Nat, +i: U32, a: Array<U32>) -> Array<U32>:
  match left:
    case 0n: a
    case 1n+p: array_run(p, i + 1, Array.set(U32, a, i, value(i)))

def by_rows(+d: Nat, +row: U32, +width: U32, a: Array<U32>) -> Array<U32>:
  match d:
    case 0n: array_run(U32.to_nat(width), row * width, a)
    case 1n+p:
      (lo, hi) = Array.halves(U32, a)
      l r = by_rows(p, 2 * row, width, lo) by_rows(p, 1 + row * 2, width, hi)
      Array.node(U32, l, r)

#= values 256
#: new; map 8: part 32
#! the recursion became a parallel loop
def depth_and_row() -> List<&2, U32>:
  array_list(by_rows(3n, 0, 32, Array.new(U32, 8n, 0)))

#= values 256
#: new; map 8: part ?
def length_at_run_time() -> List<&2, U32>:
  array_list(by_rows(3n, 0, 32, Array.new(U32, U32.to_nat(hidden(8)), 0)))

#= values 256
#: new; map ?: part ?
def depth_at_run_time() -> List<&2, U32>:
  array_list(by_rows(U32.to_nat(hidden(3)), 0, 32, Array.new(U32, 8n, 0)))

def by_offsets(+d: Nat, +at: U32, a: Array<U32>) -> Array<U32>:
  match d:
    case 0n: a[0] <- value(at)
    case 1n+p:
      (lo, hi) = Array.halves(U32, a)
      r l = by_offsets(p, at .|. (1 << p), hi) by_offsets(p, at, lo)
      ANode{l, r}

#= values 16
#: map 16: write
def upper_half_first() -> List<&2, U32>:
  array_list(by_offsets(4n, 0, Array.new(U32, 4n, 0)))

def power(n: Nat) -> U32:
  match n:
    case 0n: 1
    case 1n+p: 2 * power(p)

def by_naturals(+d: Nat, +at: Nat, s: Slice<U32>) -> Slice<U32>:
  match d:
    case 0n: fill(U32.from_nat(at), s)
    case 1n+p:
      +half = 20 * power(p)
      (lo, hi) = Slice.split_at(U32, s, half)
      l r = by_naturals(p, at, lo) by_naturals(p, at + U32.to_nat(half), hi)
      Slice.join(U32, l, r)

#= values 160
#: new; map 8: part 20
def natural_offset_and_a_helper() -> List<&2, U32>:
  slice_list(by_naturals(3n, 0n, Slice.new(U32, 160, 0)))

def by_size(+fuel: Nat, +at: U32, s: Slice<U32>) -> Slice<U32>:
  (s, +n) = Slice.size(U32, s)
  match fuel:
    case 0n: fill(at, s)
    case 1n+p:
      if n <= 30:
        fill(at, s)
      else:
        (lo, hi) = Slice.split_at(U32, s, n / 2)
        l r = by_size(p, at, lo) by_size(p, at + n / 2, hi)
        Slice.join(U32, l, r)

#= values 200
#: new; map 8: part 25
def grain() -> List<&2, U32>:
  slice_list(by_size(32n, 0, Slice.new(U32, 200, 0)))

#= values 201
#: new; new; new; new; map ?: ragged; fork
#! over leaves that differ
def uneven_grain() -> List<&2, U32>:
  slice_list(by_size(32n, 0, Slice.new(U32, 201, 0)))

#= values 203
#: new; map ?: part ?; fork
#! for the calls whose leaves are all alike
def uneven_at_run_time() -> List<&2, U32>:
  slice_list(by_size(32n, 0, Slice.new(U32, hidden(203), 0)))

def by_ends(+fuel: Nat, +lo: U32, +hi: U32, s: Slice<U32>) -> Slice<U32>:
  match fuel:
    case 0n: s
    case 1n+p:
      if lo + 1 < hi:
        +mid = (lo + hi) / 2
        (a, b) = Slice.split_at(U32, s, mid - lo)
        a b = by_ends(p, lo, mid, a) by_ends(p, mid, hi, b)
        Slice.join(U32, a, b)
      else:
        Slice.set(U32, s, 0, value(lo))

#= values 37
#: map 37: write
def ends_down_to_cells() -> List<&2, U32>:
  slice_list(by_ends(32n, 0, 37, Slice.new(U32, 37, 0)))

def cells(~f: U32 -> U32 -> U32, +fuel: Nat, +at: U32, s: Slice<U32>) -> Slice<U32>:
  (s, +n) = Slice.size(U32, s)
  match fuel n:
    case 0n _: s
    case 1n+p 1:
      (s, x) = s[0]
      s[0] <- f(at, x)
    case 1n+p _:
      +half = n - (n >> 1n)
      (lo, hi) = Slice.split_at(U32, s, half)
      l r = cells(~f, p, at, lo) cells(~f, p, half + at, hi)
      Slice.join(U32, l, r)

# The recursion is kept for an empty slice.
#= doubled 37
#: map ?: write; map ?: write; fork
def a_template_on_any_length() -> List<&2, U32>:
  slice_list(cells(~(i => x => x + value(i)), 32n, 0, values(hidden(37))))

def by_width(+fuel: Nat, +row: U32, +rows: U32, +width: U32, s: Slice<U32>) -> Slice<U32>:
  match fuel:
    case 0n: fill(row * width, s)
    case 1n+p:
      if rows > 1:
        +half = rows / 2
        (lo, hi) = Slice.split_at(U32, s, width * half)
        l r = by_width(p, row, half, width, lo) by_width(p, row + half, rows - half, width, hi)
        Slice.join(U32, l, r)
      else:
        fill(row * width, s)

#= values 140
#: new; map 7: part 20
def rows_of_a_slice_with_just_enough_fuel() -> List<&2, U32>:
  slice_list(by_width(3n, 0, 7, 20, Slice.new(U32, 140, 0)))

def twice(a: Array<U32>) -> Array<U32> & U32:
  match a:
    case ALeaf{+x}: (ALeaf{2 * x}, x)
    case ANode{l, r}:
      x y = twice(l) twice(r)
      (l, a) = x
      (r, b) = y
      (ANode{l, r}, 3 * a + b)

#= doubled 16
#: reduce ?: write
def by_matching() -> List<&2, U32>:
  (a, _) = twice(Slice.to_array(U32, values(hidden(16))))
  array_list(a)

def consume(a: Array<U32>) -> U32:
  match a:
    case ALeaf{x}: x
    case ANode{l, r}:
      a b = consume(l) consume(r)
      a * 3 + b

#= bracketed 16
#: new; reduce 16: read
def an_array_that_is_only_read() -> List<&2, U32>:
  [consume(array_run(16n, 0, Array.new(U32, 4n, 0)))]

def quarters(+d: Nat, +i: U32, a: Array<U32>) -> Array<U32> & U32:
  match d:
    case 0n: (Array.set(U32, a, 0, value(i)), value(i))
    case 1n+p:
      (lo, hi) = Array.halves(U32, a)
      (c, d) = Array.halves(U32, hi)
      (a, b) = Array.halves(U32, lo)
      a b c d = quarters(p, 4 * i, a) quarters(p, 4 * i + 1, b) quarters(p, 4 * i + 2, c) quarters(p, 4 * i + 3, d)
      (a, w) = a
      (b, x) = b
      (c, y) = c
      (d, z) = d
      (ANode{ANode{a, b}, ANode{c, d}}, w + x + z + y)

#= sum_and_values 64
#: reduce 64: write
def four_branches() -> List<&2, U32>:
  (a, sum) = quarters(3n, 0, Array.new(U32, 6n, 0))
  sum <> array_list(a)

type Both is Type:
  Both{values: Array<U32>, indices: Array<U32>}

type Cursor is Data:
  Cursor{+at: U32, +size: U32}

def cut(both: Both) -> Both & Both:
  Both{x, y} = both
  (a, b) = Array.halves(U32, x)
  (c, d) = Array.halves(U32, y)
  (Both{a, c}, Both{b, d})

def paste(l: Both, r: Both) -> Both:
  match l r:
    case Both{a, c} Both{b, d}: Both{Array.node(U32, a, b), Array.node(U32, c, d)}

def side(cursor: Cursor, which: U32) -> Cursor:
  Cursor{at, size} = cursor
  Cursor{at + which * (size / 2), size / 2}

def in_records(+d: Nat, +cursor: Cursor, both: Both) -> Both:
  match d:
    case 0n:
      Both{x, y} = both
      Cursor{at, _} = cursor
      Both{Array.set(U32, x, 0, value(at)), Array.set(U32, y, 0, at)}
    case 1n+p:
      (lo, hi) = cut(both)
      l r = in_records(p, side(cursor, 0), lo) in_records(p, side(cursor, 1), hi)
      paste(l, r)

#= values_and_indices 8
#: map 8: write, write
def two_arrays_in_a_record() -> List<&2, U32>:
  Both{x, y} = in_records(3n, Cursor{0, 8}, Both{Array.new(U32, 3n, 0), Array.new(U32, 3n, 0)})
  List.append(&2, U32, array_list(x), array_list(y))

def along(left: Nat, +i: U32, +column: U32, t: Tile<U32>) -> Tile<U32>:
  match left:
    case 0n: t
    case 1n+p: along(p, i + 1, column + 1, Tile.set(U32, t, 0, column, value(i)))

def by_columns(+d: Nat, +at: U32, t: Tile<U32>) -> Tile<U32>:
  (t, +n) = Tile.columns(U32, t)
  match d:
    case 0n: along(U32.to_nat(n), at, 0, t)
    case 1n+p:
      (a, b) = Tile.split_cols(U32, t, n / 2)
      a b = by_columns(p, at, a) by_columns(p, at + n / 2, b)
      Tile.join_cols(U32, a, b)

def by_tile_rows(+fuel: Nat, +row: U32, t: Tile<U32>) -> Tile<U32>:
  (t, +n) = Tile.rows(U32, t)
  match fuel:
    case 0n: t
    case 1n+p:
      if U32.is_eq(n, 1):
        by_columns(2n, row * 80, t)
      else:
        (a, b) = Tile.split_rows(U32, t, n / 2)
        a b = by_tile_rows(p, row, a) by_tile_rows(p, row + n / 2, b)
        Tile.join_rows(U32, a, b)

#= values 400
#: new; map 5: part 1; map 4: part 20
def columns_within_rows() -> List<&2, U32>:
  slice_list(Tile.to_slice(U32, by_tile_rows(8n, 0, Tile.from_slice(U32, Slice.new(U32, 400, 0), 5, 80))))

def alternate(+d: Nat, +at: U32, t: Tile<U32>) -> Tile<U32>:
  (t, +rows) = Tile.rows(U32, t)
  (t, +columns) = Tile.columns(U32, t)
  match d:
    case 0n: Tile.set(U32, t, 0, 0, value(at))
    case 1n+p:
      if rows > columns:
        (a, b) = Tile.split_rows(U32, t, rows / 2)
        a b = alternate(p, at, a) alternate(p, at + rows * 2, b)
        Tile.join_rows(U32, a, b)
      else:
        (a, b) = Tile.split_cols(U32, t, columns / 2)
        a b = alternate(p, at, a) alternate(p, at + columns / 2, b)
        Tile.join_cols(U32, a, b)

#= values 16
#: new; fork
#! on exactly one path
def rows_and_columns_in_turn() -> List<&2, U32>:
  slice_list(Tile.to_slice(U32, alternate(4n, 0, Tile.from_slice(U32, Slice.new(U32, 16, 0), 4, 4))))

def crossed(+d: Nat, +i: U32, a: Array<U32>) -> Array<U32>:
  match d:
    case 0n: a[0] <- value(i)
    case 1n+p:
      (lo, hi) = Array.halves(U32, a)
      l r = crossed(p, 2 * i, lo) crossed(p, 2 * i + 1, hi)
      Array.node(U32, r, l)

#= reversed 8
#: new; fork
#! a join is not proved
def a_join_that_copies() -> List<&2, U32>:
  array_list(crossed(3n, 0, Array.new(U32, 3n, 0)))

def stir(left: Nat, seed: U32, a: Array<U32>) -> Array<U32>:
  match left:
    case 0n: a[0] <- seed
    case 1n+p: stir(p, seed, a)

def seeded(+d: Nat, +seed: U32, a: Array<U32>) -> Array<U32>:
  match d:
    case 0n: stir(100n, seed, a)
    case 1n+p:
      (lo, hi) = Array.halves(U32, a)
      l r = seeded(p, mix(seed + 1), lo) seeded(p, mix(seed + 2), hi)
      Array.node(U32, l, r)

#= seeds 16
#: new; map 16: part 1
def a_seed_for_each_leaf() -> List<&2, U32>:
  array_list(seeded(4n, 7, Array.new(U32, 4n, 0)))

def interval_sum(+fuel: Nat, +lo: U32, +hi: U32) -> U32:
  match fuel:
    case 0n: 0
    case 1n+p:
      if U32.is_eq(hi - lo, 1):
        value(lo)
      else:
        +mid = lo + (hi - lo) / 2
        b a = interval_sum(p, mid, hi) interval_sum(p, lo, mid)
        a + b

#= sum 100
#: reduce 100
def an_uneven_sum() -> List<&2, U32>:
  [interval_sum(20n, 0, 100)]

def weighted(+fuel: Nat, +first: U32, +count: U32) -> U32:
  match fuel:
    case 0n: 0
    case 1n+p:
      if count < 2:
        value(first)
      else:
        b a = weighted(p, first + count / 2, count - count / 2) weighted(p, first, count / 2)
        a * 3 + b

#= bracketed 32
#: reduce 32
def its_own_bracketing() -> List<&2, U32>:
  [weighted(20n, 0, 32)]

#= bracketed 21
#: fork
#! its leaves differ in depth or in size
def another_bracketing() -> List<&2, U32>:
  [weighted(20n, 0, 21)]

def modular(+d: Nat, +i: U32, +m: U32) -> U32:
  match d:
    case 0n: value(i) % m
    case 1n+p:
      a b = modular(p, i + i, m) modular(p, i + i + 1, m)
      (a + b) % m

#= sum_modulo 32
#: reduce 32
def an_operator_with_a_parameter() -> List<&2, U32>:
  [modular(5n, 0, hidden(97))]

def inclusive_sum(+fuel: Nat, +first: U32, +last: U32) -> U32:
  match fuel:
    case 0n: 0
    case 1n+p:
      if U32.is_eq(first, last):
        value(first)
      else:
        +mid = (first + last) / 2
        a b = inclusive_sum(p, first, mid) inclusive_sum(p, mid + 1, last)
        a + b

#= sum 37
#: reduce 37
def inclusive_ends() -> List<&2, U32>:
  [inclusive_sum(20n, 0, 36)]

def on_halves(f: Array<U32> -> Array<U32>, g: Array<U32> -> Array<U32>, a: Array<U32>) -> Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  l r = f(lo) g(hi)
  Array.node(U32, l, r)

def by_closures(+d: Nat, +i: U32, a: Array<U32>) -> Array<U32>:
  match d:
    case 0n: a[0] <- value(i)
    case 1n++p: on_halves(x => by_closures(p, 2 * i, x), x => by_closures(p, 2 * i + 1, x), a)

#= values 8
#: map 8: write
def a_helper_that_takes_closures() -> List<&2, U32>:
  array_list(by_closures(3n, 0, Array.new(U32, 3n, 0)))

def lambda_branches(+d: Nat, +i: U32) -> U32:
  match d:
    case 0n: value(i)
    case 1n+p:
      a b = U32.to_u64(lambda_branches(p, 2 * i)) U32.to_u64(lambda_branches(p, 2 * i + 1))
      U64.to_u32(a + b)

#= sum 32
#: reduce 32
def branches_that_do_more_than_call() -> List<&2, U32>:
  [lambda_branches(5n, 0)]

type Point is Data:
  Point{+x: U32, +y: F64}

def points(+d: Nat, +i: U32, a: Array<Point>) -> Array<Point>:
  match d:
    case 0n: a[0] <- Point{value(i), 0.5f64}
    case 1n+p:
      (lo, hi) = Array.halves(Point, a)
      l r = points(p, 2 * i, lo) points(p, 2 * i + 1, hi)
      Array.node(Point, l, r)

def x_of(point: Point) -> U32:
  Point{x, _} = point
  x

#= sum 16
#: reduce 16
def records_into_a_reduction() -> List<&2, U32>:
  made = points(4n, 0, Array.new(Point, 4n, Point{0, 0.0f64}))
  [Frozen.reduce(~Point, ~U32, ~Unit, ~(_ => _ => p => x_of(p)), ~U32.add, Unit{}, Array.freeze(Point, made))]
