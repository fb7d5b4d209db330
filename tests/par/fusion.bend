def double(s: Slice<U32>) -> Slice<U32>:
  Slice.update(~U32, ~Unit, ~(_ => _ => x => 2 * x), Unit{}, s)

def total(s: Slice<U32>) -> U32:
  (_, sum) = Slice.total(~U32, ~U32.add, s)
  sum

def frozen_values(n: U32) -> FrozenSlice<U32>:
  Slice.freeze(U32, values(n))

def looped(n: U32) -> Slice<U32>:
  fill(0, Slice.new(U32, n, 0))

#= doubled_sum 50
#: reduce 50
#! fused into the loop at
def a_chain_through_helpers() -> List<&2, U32>:
  [total(double(values(50)))]

#= doubled_sum 50
#: reduce ?
def a_length_at_run_time() -> List<&2, U32>:
  [total(double(values(hidden(50))))]

#= doubled_sum 32
#: reduce ?
def through_arrays_and_slices() -> List<&2, U32>:
  a = Array.tabulate(~U32, ~Unit, ~(_ => i => value(i)), Unit{}, U32.to_nat(hidden(5)))
  a = Slice.to_array(U32, double(Slice.from_array(U32, a)))
  [Frozen.total(~U32, ~U32.add, Array.freeze(U32, Array.thaw(U32, Array.freeze(U32, a))))]

#= sum_and_values 50
#: reduce 50: write
def an_array_that_is_kept() -> List<&2, U32>:
  (s, sum) = Slice.total(~U32, ~U32.add, values(50))
  sum <> slice_list(s)

#= doubled_sum 50
#: new; reduce 50: read
def an_update_that_only_a_sum_sees() -> List<&2, U32>:
  [total(double(looped(50)))]

#= sum_and_most 50
#: new; reduce 50: read
def neighbours_over_one_array() -> List<&2, U32>:
  (s, sum) = Slice.total(~U32, ~U32.add, looped(50))
  (_, most) = Slice.total(~U32, ~U32.max, s)
  [sum, most]

#= sum_and_most 50
#: reduce ?
def two_consumers() -> List<&2, U32>:
  +f = frozen_values(hidden(50))
  [FrozenSlice.total(~U32, ~U32.add, f), FrozenSlice.total(~U32, ~U32.max, f)]

type Sides is Data:
  Sides{left: FrozenSlice<U32>, right: FrozenSlice<U32>}

def product(sides: Sides, +i: U32) -> U32:
  Sides{left, right} = sides
  left[i] * right[i]

#= dot 50
#: reduce ?
def a_zip_of_two_producers() -> List<&2, U32>:
  +n = hidden(50)
  indices = Slice.freeze(U32, Slice.tabulate(~U32, ~Unit, ~(_ => i => i), Unit{}, n))
  [Range.reduce(~U32, ~Sides, ~(sides => i => product(sides, i)), ~U32.add, Sides{indices, frozen_values(n)}, 0, n, 0)]

#= doubled 50
#: new; map ?: update
def a_map_into_the_view_that_it_replaces() -> List<&2, U32>:
  +f = Slice.freeze(U32, looped(hidden(50)))
  slice_list(Slice.tabulate(~U32, ~FrozenSlice<U32>, ~(f => i => 2 * f[i]), f, FrozenSlice.size(U32, f)))

#= doubled 50
#: map 50: write
def through_a_loan() -> List<&2, U32>:
  (_, s) = Slice.lend(U32, Slice<U32>, values(50), f => Slice.tabulate(~U32, ~FrozenSlice<U32>, ~(f => i => f[i] + f[i]), f, 50))
  slice_list(s)

#= values 50
#: map 50: write
def new_and_then_a_map() -> List<&2, U32>:
  slice_list(Slice.update(~U32, ~Unit, ~(_ => i => one => i * i + one), Unit{}, Slice.new(U32, 50, hidden(1))))

#= prefixes 50
#: scan 50
def into_a_scan() -> List<&2, U32>:
  slice_list(Slice.prefixes(~U32, ~U32.add, values(50)))

#= pairs 51
#: segments 51
def into_segments() -> List<&2, U32>:
  slice_list(FrozenSlice.reduce_segments(~U32, ~U32, ~Unit, ~(_ => _ => x => x), ~U32.add, Unit{}, frozen_values(51), 2))

#= parities 51
#: new; histogram ?
def into_a_histogram() -> List<&2, U32>:
  +n = hidden(51)
  slice_list(Slice.histogram(~U32, ~FrozenSlice<U32>, ~(f => i => (f[i] % 2, 1)), ~U32.add, frozen_values(n), n, Slice.new(U32, 2, 0)))

#= reversed 50
#: new; scatter 50
def into_a_scatter() -> List<&2, U32>:
  slice_list(Slice.scatter(~U32, ~FrozenSlice<U32>, ~(f => i => (49 - i, f[i])), frozen_values(50), 50, Slice.new(U32, 50, 0)))

#= reversed 50
#: map 50: write; map 50: write
#! reads cells other than at its own index
def a_gather() -> List<&2, U32>:
  slice_list(Slice.tabulate(~U32, ~FrozenSlice<U32>, ~(f => i => f[49 - i]), frozen_values(50), 50))

#= values 20
#: map 50: write; map 20: write, read
#! their lengths are not known to be equal
def a_prefix_of_an_array() -> List<&2, U32>:
  slice_list(Slice.tabulate(~U32, ~FrozenSlice<U32>, ~(f => i => f[i]), frozen_values(50), 20))

#= shares 50
#: reduce 50: write; map 50: update
#! waits for all of this one
def a_map_that_needs_the_sum() -> List<&2, U32>:
  (s, sum) = Slice.total(~U32, ~U32.add, values(50))
  slice_list(Slice.update(~U32, ~U32, ~(sum => _ => x => sum / x), sum, s))

#= prefixes 50
#: map 50: write; scan 50: update
#! would repeat this one's work
def a_costly_producer() -> List<&2, U32>:
  slice_list(Slice.prefixes(~U32, ~U32.add, Slice.tabulate(~U32, ~Unit, ~(_ => i => value(hidden(i))), Unit{}, 50)))

def row_sum(+row: U32, +n: U32) -> U32:
  total(Slice.tabulate(~U32, ~U32, ~(first => j => value(first + j)), row * n, n))

#= row_sums 20
#: map 20: write; reduce 20
def a_chain_within_a_map() -> List<&2, U32>:
  slice_list(Slice.tabulate(~U32, ~U32, ~(n => row => row_sum(row, n)), 20, 20))

type Point is Data:
  Point{+x: U32, +y: F64}

def x_of(point: Point) -> U32:
  Point{x, _} = point
  x

#= sum 50
#: reduce 50
def records_in_the_environment() -> List<&2, U32>:
  points = Slice.freeze(Point, Slice.tabulate(~Point, ~Unit, ~(_ => i => Point{value(i), 0.5f64}), Unit{}, 50))
  [Range.reduce(~U32, ~FrozenSlice<Point>, ~(f => i => x_of(f[i])), ~U32.add, points, 0, 50, 0)]

def first(list: List<&2, U32>) -> U32:
  match list:
    case []: 0
    case x <> _: x

#= sum 50
#: reduce 50
def cells_that_are_terms() -> List<&2, U32>:
  lists = Slice.tabulate(~List<&2, U32>, ~Unit, ~(_ => i => [value(i)]), Unit{}, 50)
  (_, sum) = Slice.reduce(~List<&2, U32>, ~U32, ~Unit, ~(_ => _ => list => first(list)), ~U32.add, Unit{}, lists)
  [sum]
