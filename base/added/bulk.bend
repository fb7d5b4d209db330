# The bulk operations on slices and ranges. A `~` argument must be closed, so whatever else f needs goes in `env`.
#
# The bracketing is fixed, so `op` need be neither commutative nor associative, and floats have the same bits on every
# back end. A reduction splits at the largest power of two below its length. A prefix of a scan folds, from left to
# right, the reductions of its maximal aligned blocks of a power of two.

# `length` cells, of which the one at i is f(env, i).
def Slice.tabulate(~T: Data, ~E: Data, ~f: E -> U32 -> T, env: E, length: U32) -> Slice<T>:
  $Bulk.mapping(Unit, T, E, Slice<T>, $Bulk.at(~Unit, ~T, ~E, ~(e => i => _ => f(e, i))),
    $Bulk.tabulate(~T, ~E, ~(e => i => _ => f(e, i)), length, env))

# Replaces the cell x at each i with f(env, i, x), in place.
def Slice.update(~T: Data, ~E: Data, ~f: E -> U32 -> T -> T, env: E, s: Slice<T>) -> Slice<T>:
  $Bulk.mapping(T, T, E, Slice<T>, $Bulk.at(~T, ~T, ~E, ~f), $Bulk.update(~T, ~E, ~f, s, env))

# Three more models that a `par` agent takes the place of. They map with the two above, since a kernel's copy of one
# runs as it is written, and must read no cell of an empty slice.

def $Bulk.reduce_segments(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A,
  +cells: FrozenSlice<T>, +length: U32, env: E) -> Slice<A>:
  +size = FrozenSlice.size(T, cells)
  +count = Bool.pick(U32, U32.is_zero(length) || U32.is_zero(size), 0, U32.inc(U32.div(U32.sub(size, 1), length)))
  Slice.tabulate(~A, ~Both<U32, Both<FrozenSlice<T>, E>>, ~(s => i => $Bulk.segment(~T, ~A, ~E, ~f, ~op, s, i)),
    Both{length, Both{cells, env}}, count)

def $Bulk.scan(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A,
  +cells: FrozenSlice<T>, env: E) -> Slice<A>:
  +count = FrozenSlice.size(T, cells)
  $Bulk.prefixes(~A, ~op, $Bulk.depth(count),
    Slice.tabulate(~A, ~Both<FrozenSlice<T>, E>, ~(s => i => $Bulk.read(~T, ~A, ~E, ~f, s, i)), Both{cells, env}, count))

def $Bulk.scan_in_place(~T: Data, ~E: Data, ~f: E -> U32 -> T -> T, ~op: T -> T -> T, s: Slice<T>, env: E) -> Slice<T>:
  (mapped, count) = Slice.size(T, Slice.update(~T, ~E, ~f, env, s))
  $Bulk.prefixes(~T, ~op, $Bulk.depth(count), mapped)

# Combines f(env, i, x) for the cell x at each i. It stops the run if there is none.
def FrozenSlice.reduce(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A,
  env: E, cells: FrozenSlice<T>) -> A:
  $Bulk.combining(T, A, A, E, A, $Bulk.at(~T, ~A, ~E, ~f), $Bulk.combine(~A, ~op),
    $Bulk.reduce(~T, ~A, ~E, ~f, ~op, cells, env))

def Slice.reduce(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A, env: E, s: Slice<T>)
  -> Slice<T> & A:
  Slice.lend(T, A, s, cells => FrozenSlice.reduce(~T, ~A, ~E, ~f, ~op, env, cells))

# Combines f(env, i) for each i from `from` up to but not including `to`. It gives `empty` if there is none.
def Range.reduce(~A: Data, ~E: Data, ~f: E -> U32 -> A, ~op: A -> A -> A, env: E, +from: U32, +to: U32, empty: A) -> A:
  if U32.is_le(to, from):
    empty
  else:
    $Bulk.combining(Unit, A, A, E, A, $Bulk.at(~Unit, ~A, ~E, ~(e => i => _ => f(e, i))), $Bulk.combine(~A, ~op),
      $Bulk.reduce_range(~A, ~E, ~(e => i => _ => f(e, i)), ~op, from, U32.sub(to, from), env))

# Reduces each run of `length` cells; the last may be shorter. It stops the run if `length` is 0.
def FrozenSlice.reduce_segments(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A,
  env: E, cells: FrozenSlice<T>, length: U32) -> Slice<A>:
  $Bulk.combining(T, A, A, E, Slice<A>, $Bulk.at(~T, ~A, ~E, ~f), $Bulk.combine(~A, ~op),
    $Bulk.reduce_segments(~T, ~A, ~E, ~f, ~op, cells, length, env))

def Slice.reduce_segments(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A,
  env: E, s: Slice<T>, length: U32) -> Slice<T> & Slice<A>:
  Slice.lend(T, Slice<A>, s, cells => FrozenSlice.reduce_segments(~T, ~A, ~E, ~f, ~op, env, cells, length))

# A new slice, whose cell at i combines f(env, j, x) for the cell x at each j from 0 to i.
def FrozenSlice.scan(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A,
  env: E, cells: FrozenSlice<T>) -> Slice<A>:
  $Bulk.combining(T, A, A, E, Slice<A>, $Bulk.at(~T, ~A, ~E, ~f), $Bulk.combine(~A, ~op),
    $Bulk.scan(~T, ~A, ~E, ~f, ~op, cells, env))

# The same, in place.
def Slice.scan(~T: Data, ~E: Data, ~f: E -> U32 -> T -> T, ~op: T -> T -> T, env: E, s: Slice<T>) -> Slice<T>:
  $Bulk.combining(T, T, T, E, Slice<T>, $Bulk.at(~T, ~T, ~E, ~f), $Bulk.combine(~T, ~op),
    $Bulk.scan_in_place(~T, ~E, ~f, ~op, s, env))

# For each i below `count` in turn, f(env, i) names a bin and a value, and the bin's cell x becomes op(x, value).
# A bin outside the slice stops the run.
def Slice.histogram(~T: Data, ~E: Data, ~f: E -> U32 -> U32 & T, ~op: T -> T -> T, env: E, count: U32, bins: Slice<T>)
  -> Slice<T>:
  $Bulk.combining(Unit, U32 & T, T, E, Slice<T>,
    $Bulk.at(~Unit, ~(U32 & T), ~E, ~(e => i => _ => f(e, i))), $Bulk.combine(~T, ~op),
    $Bulk.histogram(~T, ~E, ~(e => i => _ => f(e, i)), ~op, bins, count, env))

# For each i below `count`, f(env, i) names a cell and its new value. Of several for one cell, the highest i wins.
# A cell outside the slice stops the run.
def Slice.scatter(~T: Data, ~E: Data, ~f: E -> U32 -> U32 & T, env: E, count: U32, s: Slice<T>) -> Slice<T>:
  $Bulk.mapping(Unit, U32 & T, E, Slice<T>, $Bulk.at(~Unit, ~(U32 & T), ~E, ~(e => i => _ => f(e, i))),
    $Bulk.scatter(~T, ~E, ~(e => i => _ => f(e, i)), s, count, env))

# `reduce`, of the cells as they are.
def FrozenSlice.total(~T: Data, ~op: T -> T -> T, cells: FrozenSlice<T>) -> T:
  FrozenSlice.reduce(~T, ~T, ~Unit, ~(_ => _ => x => x), ~op, Unit{}, cells)

def Slice.total(~T: Data, ~op: T -> T -> T, s: Slice<T>) -> Slice<T> & T:
  Slice.reduce(~T, ~T, ~Unit, ~(_ => _ => x => x), ~op, Unit{}, s)

# `scan`, of the cells as they are.
def Slice.prefixes(~T: Data, ~op: T -> T -> T, s: Slice<T>) -> Slice<T>:
  Slice.scan(~T, ~Unit, ~(_ => _ => x => x), ~op, Unit{}, s)
