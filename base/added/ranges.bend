# What the loops and the generators of kernels are made of. `bend elaborate` shows how.

# The most rounds of a loop: the largest `Nat` of a run.
def Range.fuel() -> Nat:
  U64.to_nat(281474976710655u64)

# As many of `count` rounds as a loop can have.
def Range.fuel_for(count: U64) -> Nat:
  U64.to_nat(U64.min(count, 281474976710655u64))

# a / b, rounded up.
def U32.div_ceil(+a: U32, b: U32) -> U32:
  Bool.pick(U32, U32.is_zero(a), 0, U32.inc(U32.div(U32.sub(a, 1), b)))

# a / b, rounded up.
def U64.div_ceil(+a: U64, b: U64) -> U64:
  Bool.pick(U64, U64.is_zero(a), 0u64, U64.inc(U64.div(U64.sub(a, 1u64), b)))

# It stops the run unless `count` is a `U32`.
def Range.extent(+count: U64) -> U32:
  if U64.is_le(count, 4294967295u64):
    U64.to_u32(count)
  else:
    Unit{} = Run.stop("there are more than 4294967295 elements here, which is too many for one axis")
    U64.to_u32(count)

# The bound of a range. It stops the run if that is past the extent.
def Run.bound(+i: U32, +extent: U32) -> U32:
  if U32.is_eq(i, extent): i else: Run.index(i, extent)

# The bound of a range. It stops the run unless from <= i <= to.
def Run.bound_in_band(+i: U32, from: U32, +to: U32) -> U32:
  if U32.is_eq(i, to): i else: Run.band(i, from, to)

# How many of `count` iterations go into one chunk, if each chunk needs `cells` of its own. There are at most 64 chunks, and
# their cells are no more than `work`, the iterations of the whole nest, unless they are few.
def Range.chunk(count: U64, work: U64, cells: U64) -> U64:
  affordable = U64.div(U64.max(work, 262144u64), U64.max(cells, 1u64))
  U64.max(U64.div_ceil(count, U64.clamp(affordable, 1u64, 64u64)), 1u64)

# Combines f(env, i) for each i below `count`. It stops the run if there is none.
def Range.reduce_some(~A: Data, ~E: Data, ~f: E -> U32 -> A, ~op: A -> A -> A, env: E, +count: U32) -> A:
  Unit{} = {(if U32.is_zero(count): Run.stop("there are no elements to reduce") else: Unit{}) : Unit}
  $Bulk.combining(Unit, A, A, E, A, $Bulk.at(~Unit, ~A, ~E, ~(e => i => _ => f(e, i))), $Bulk.combine(~A, ~op),
    $Bulk.reduce_range(~A, ~E, ~(e => i => _ => f(e, i)), ~op, 0, U32.max(count, 1), env))

# Where i goes, from how many are kept up to each. All that are not kept go to one cell past the others.
def $Range.destination(+counts: FrozenSlice<U32>, +i: U32) -> U32 & U32:
  +before = {(if U32.is_zero(i): 0 else: FrozenSlice.get(U32, counts, U32.sub(i, 1))) : U32}
  total = FrozenSlice.get(U32, counts, U32.sub(FrozenSlice.size(U32, counts), 1))
  (Bool.pick(U32, U32.is_eq(FrozenSlice.get(U32, counts, i), before), total, before), i)

# Each i below `count` for which keeps(env, i) holds, in order.
def Range.filter(~E: Data, ~keeps: E -> U32 -> Bool, env: E, +count: U32) -> FrozenSlice<U32>:
  +counts = Slice.freeze(U32, Slice.prefixes(~U32, ~U32.add, Slice.tabulate(~U32, ~E, ~(e => i => Bool.to_u32(keeps(e, i))), env, count)))
  +total = {(if U32.is_zero(count): 0 else: FrozenSlice.get(U32, counts, U32.sub(count, 1))) : U32}
  cells = Slice.scatter(~U32, ~FrozenSlice<U32>, ~(c => i => $Range.destination(c, i)), counts, count, Slice.new(U32, U32.inc(total), 0))
  (kept, _) = Slice.split_at(U32, cells, total)
  Slice.freeze(U32, kept)

# Puts f(env, i) for `count` values of i, from `first` on, before `rest`.
def $Range.prepend(~T: Data, ~E: Data, ~f: E -> U32 -> T, +count: Nat, +env: E, +first: U32, rest: List<&2, T>) -> List<&2, T>:
  match count:
    case 0n: rest
    case 1n+p: $Range.prepend(~T, ~E, ~f, p, env, first, f(env, U32.add(first, U32.from_nat(p))) <> rest)

# The list of f(env, i) for each i below `count`.
def Range.to_list(~T: Data, ~E: Data, ~f: E -> U32 -> T, env: E, count: U32) -> List<&2, T>:
  $Range.prepend(~T, ~E, ~f, U32.to_nat(count), env, 0, [])

# The same texts between square brackets. If it is abridged, only the first three and the last three.
def Range.show(~E: Data, ~f: E -> U32 -> String, +env: E, +count: U32, is_abridged: Bool) -> String:
  +is_cut = is_abridged && U32.is_gt(count, 6)
  last = {(if is_cut: "..." <> $Range.prepend(~String, ~E, ~f, 3n, env, U32.sub(count, 3), []) else: []) : List<&2, String>}
  all = $Range.prepend(~String, ~E, ~f, U32.to_nat(Bool.pick(U32, is_cut, 3, count)), env, 0, last)
  "[" ++ String.join(all, ", ") ++ "]"

# Values in the order in which they came. A `parallel for` that scatters keeps its writes in these.
type Buffer<-T: Data> is Type:
  $NoValues{}
  $Values{+count: U32, cells: Slice<T>, +full: List<&2, FrozenSlice<T>>}

def Buffer.new(-T: Data) -> Buffer<T>:
  $NoValues{}

# It never moves a value: a slice that is full is set aside, and the next is twice as long, up to a point.
def Buffer.push(-T: Data, buffer: Buffer<T>, +x: T) -> Buffer<T>:
  match buffer:
    case $NoValues{}: $Values{1, Slice.new(T, 16, x), []}
    case $Values{count, cells, full}:
      (same, +size) = Slice.size(T, cells)
      if U32.is_lt(count, size):
        $Values{U32.inc(count), Slice.set(T, same, count, x), full}
      else:
        $Values{1, Slice.new(T, U32.min(U32.shl(size), 65536), x), Slice.freeze(T, same) <> full}

# The values, as slices that follow one another.
def Buffer.parts(-T: Data, buffer: Buffer<T>) -> List<&2, FrozenSlice<T>>:
  match buffer:
    case $NoValues{}: []
    case $Values{count, cells, full}:
      (used, _) = Slice.split_at(T, cells, count)
      List.reverse(&2, FrozenSlice<T>, Slice.freeze(T, used) <> full)
