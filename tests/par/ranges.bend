def Cube() -> Type:
  Tensor<U32, 3n>

def flat(-n: Nat, v: Tensor<U32, n>, count: U32) -> List<&2, U32>:
  slice_list(Tensor.reshape(U32, n, 1n, v, [count]))

# Iteration i owns `width` cells of a slice, or those of them that there are.
def bands(+width: U32, count: U32, s: Slice<U32>) -> Slice<U32>:
  Pair.fst(Slice<U32>, Unit, Range.fork(~Slice<U32>, ~Unit, ~U32, ~(w => k => v => Tensor.cut(U32, 1n, v, 0n, k, w)),
    ~(a => b => Tensor.join(U32, 1n, 0n, a, b)), ~(_ => _ => Unit{}), ~(w => i => v => (fill(i * w, v), Unit{})),
    width, count, s, Unit{}))

#= values 24
#: new; map 4: part 6
def whole_bands() -> List<&2, U32>:
  slice_list(bands(6, 4, Slice.new(U32, 24, 0)))

#= values 23
#: new; map 7: share 6
def short_and_empty_bands() -> List<&2, U32>:
  slice_list(bands(6, 7, Slice.new(U32, 23, 0)))

#= values 23
#: map 23: write; map 23: write; map ?: share ?
def cells_left_over() -> List<&2, U32>:
  slice_list(bands(hidden(5), hidden(3), values(23)))

#= values 9
#: map 9: write; map 9: write; map ?: share 2
def no_iterations() -> List<&2, U32>:
  slice_list(bands(2, hidden(0), values(9)))

#= values 5
#: new; map 3: share 2147483648
def a_product_that_would_wrap() -> List<&2, U32>:
  slice_list(bands(2147483648, 3, Slice.new(U32, 5, 0)))

def each_cell(count: U32, s: Slice<U32>) -> Slice<U32> & U32:
  Range.fork(~Slice<U32>, ~U32, ~Unit, ~(_ => k => v => Tensor.cut(U32, 1n, v, 0n, k, 1)),
    ~(a => b => Tensor.join(U32, 1n, 0n, a, b)), ~U32.add, ~(_ => i => v => (Slice.set(U32, v, 0, value(i)), value(i))),
    Unit{}, count, s, 0)

#= sum_and_values 19
#: reduce 19: write
def single_cells() -> List<&2, U32>:
  (s, total) = each_cell(19, Slice.new(U32, 19, 0))
  total <> slice_list(s)

#= sum_and_values 19
#: new; reduce ?: share 1
def single_cells_at_run_time() -> List<&2, U32>:
  (s, total) = each_cell(hidden(19), Slice.new(U32, hidden(19), 0))
  total <> slice_list(s)

def along(~axis: Nat, ~E: Data, ~f: E -> U32 -> Cube() -> Cube(), env: E, count: U32, v: Cube()) -> Cube():
  Pair.fst(Cube(), Unit, Range.fork(~Cube(), ~Unit, ~E, ~(_ => k => v => Tensor.cut(U32, 3n, v, axis, k, 1)),
    ~(a => b => Tensor.join(U32, 3n, axis, a, b)), ~(_ => _ => Unit{}), ~(e => i => v => (f(e, i, v), Unit{})),
    env, count, v, Unit{}))

def line(+size: U32, first: U32, v: Cube()) -> Cube():
  along(~1n, ~Both<U32, U32>, ~(e => j => v => match e:
    case Both{size, first}: Tensor.set(U32, 3n, v, [0, 0, 0], value(first + size * j))), Both{size, first}, size, v)

def plane(+size: U32, k: U32, v: Cube()) -> Cube():
  along(~0n, ~Both<U32, U32>, ~(e => i => v => match e:
    case Both{size, k}: line(size, i * size * size + k, v)), Both{size, k}, size, v)

def cube(+size: U32) -> List<&2, U32>:
  zeros = Tensor.new(U32, 3n, [size, size, size], 0)
  flat(3n, along(~2n, ~U32, ~(size => k => v => plane(size, k, v)), size, size, zeros), size * size * size)

#= values 27
#: new; map 3: part 1; map 3: part 1; map 3: part 1
def three_axes() -> List<&2, U32>:
  cube(3)

#= values 125
#: new; map ?: share 1; map ?: share 1; map ?: share 1
def three_axes_at_run_time() -> List<&2, U32>:
  cube(hidden(5))

def Two() -> Type:
  Slice<U32> & Tile<U32>

def cut_both(+k: U32, both: Two()) -> Two() & Two():
  (s, t) = both
  (a, b) = Tensor.cut(U32, 1n, s, 0n, k, 1)
  (c, d) = Tensor.cut(U32, 2n, t, 1n, k, 1)
  ((a, c), (b, d))

def join_both(left: Two(), right: Two()) -> Two():
  (a, c) = left
  (b, d) = right
  (Tensor.join(U32, 1n, 0n, a, b), Tensor.join(U32, 2n, 1n, c, d))

def set_both(+i: U32, both: Two()) -> Two() & Unit:
  (s, t) = both
  ((Slice.set(U32, s, 0, value(i)), Tensor.set(U32, 2n, t, [0, 0], i)), Unit{})

#= values_and_indices 6
#: new; map 6: write, part 1
def two_tensors_and_helpers() -> List<&2, U32>:
  ((s, t), _) = Range.fork(~Two(), ~Unit, ~Unit, ~(_ => k => both => cut_both(k, both)), ~join_both, ~(_ => _ => Unit{}),
    ~(_ => i => both => set_both(i, both)), Unit{}, 6, (Slice.new(U32, 6, 0), Tensor.new(U32, 2n, [1, 6], 0)), Unit{})
  List.append(&2, U32, slice_list(s), flat(2n, t, 6))

#= bracketed 16
#: reduce 16
def no_state() -> List<&2, U32>:
  (_, total) = Range.fork(~Unit, ~U32, ~Unit, ~(_ => _ => _ => (Unit{}, Unit{})), ~(_ => _ => Unit{}),
    ~(a => b => 3 * a + b), ~(_ => i => s => (s, value(i))), Unit{}, 16, Unit{}, 0)
  [total]

#= values 8
#: new; new; fork
#! stays a tree of forks: a join is not proved
def a_body_that_gives_other_cells() -> List<&2, U32>:
  slice_list(Pair.fst(Slice<U32>, Unit, Range.fork(~Slice<U32>, ~Unit, ~Unit,
    ~(_ => k => v => Tensor.cut(U32, 1n, v, 0n, k, 1)), ~(a => b => Tensor.join(U32, 1n, 0n, a, b)), ~(_ => _ => Unit{}),
    ~(_ => i => _ => (Slice.new(U32, 1, value(i)), Unit{})), Unit{}, 8, Slice.new(U32, 8, 0), Unit{})))

#= sum 8
#: fork
#! stays a tree of forks: its state is not just tensors
def a_state_of_numbers() -> List<&2, U32>:
  (total, _) = Range.fork(~U32, ~Unit, ~Unit, ~(_ => _ => s => (s, 0)), ~U32.add, ~(_ => _ => Unit{}),
    ~(_ => i => s => (s + value(i), Unit{})), Unit{}, hidden(8), 0, Unit{})
  [total]
