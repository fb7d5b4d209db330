# The bulk operations on arrays. Each is the operation of the same name on the same cells as a slice.

def $Frozen.to_slice(-T: Data, f: Frozen<T>) -> FrozenSlice<T>:
  Slice.freeze(T, Slice.from_array(T, Array.thaw(T, f)))

# For a slice that was an array, so a run need not test its length.
def $Slice.same_array(-T: Data, s: Slice<T>) -> Array<T>:
  Slice.to_array(T, s)

def $Array.cells(+d: Nat) -> U32:
  U32.shln(1, d)

# The optimiser leaves only the test of the depth.
def $run.Array.cells(d: Nat) -> U32:
  (_, cells) = Array.size(Unit, Array.new(Unit, d, Unit{}))
  cells

# 2^d cells, of which the one at i is f(env, i). As with `Array.new`, a run stops if d is above 31.
def Array.tabulate(~T: Data, ~E: Data, ~f: E -> U32 -> T, +env: E, +d: Nat) -> Array<T>:
  $Slice.same_array(T, Slice.tabulate(~T, ~E, ~f, env, $Array.cells(d)))

def Array.update(~T: Data, ~E: Data, ~f: E -> U32 -> T -> T, env: E, a: Array<T>) -> Array<T>:
  $Slice.same_array(T, Slice.update(~T, ~E, ~f, env, Slice.from_array(T, a)))

def Frozen.reduce(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A, env: E, cells: Frozen<T>)
  -> A:
  FrozenSlice.reduce(~T, ~A, ~E, ~f, ~op, env, $Frozen.to_slice(T, cells))

def Array.reduce(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A, env: E, a: Array<T>)
  -> Array<T> & A:
  Array.lend(T, A, a, cells => Frozen.reduce(~T, ~A, ~E, ~f, ~op, env, cells))

# The segments may have any length, so their results are a slice.
def Frozen.reduce_segments(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A,
  env: E, cells: Frozen<T>, length: U32) -> Slice<A>:
  FrozenSlice.reduce_segments(~T, ~A, ~E, ~f, ~op, env, $Frozen.to_slice(T, cells), length)

def Array.reduce_segments(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A,
  env: E, a: Array<T>, length: U32) -> Array<T> & Slice<A>:
  Array.lend(T, Slice<A>, a, cells => Frozen.reduce_segments(~T, ~A, ~E, ~f, ~op, env, cells, length))

def Frozen.scan(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A, env: E, cells: Frozen<T>)
  -> Array<A>:
  $Slice.same_array(A, FrozenSlice.scan(~T, ~A, ~E, ~f, ~op, env, $Frozen.to_slice(T, cells)))

def Array.scan(~T: Data, ~E: Data, ~f: E -> U32 -> T -> T, ~op: T -> T -> T, env: E, a: Array<T>) -> Array<T>:
  $Slice.same_array(T, Slice.scan(~T, ~E, ~f, ~op, env, Slice.from_array(T, a)))

# The place wraps, as any index of an array does.
def $Array.deposit(~T: Data, ~E: Data, ~f: E -> U32 -> U32 & T, both: Both<U32, E>, index: U32) -> U32 & T:
  Both{size, env} = both
  (place, value) = $Bulk.at(~Unit, ~(U32 & T), ~E, ~(e => i => _ => f(e, i)), env, index, Unit{})
  (U32.and(place, U32.sub(size, 1)), value)

def Array.histogram(~T: Data, ~E: Data, ~f: E -> U32 -> U32 & T, ~op: T -> T -> T, env: E, count: U32, bins: Array<T>)
  -> Array<T>:
  (same, size) = Array.size(T, bins)
  Slice.to_array(T, Slice.histogram(~T, ~Both<U32, E>, ~(e => i => $Array.deposit(~T, ~E, ~f, e, i)), ~op,
    Both{size, env}, count, Slice.from_array(T, same)))

def Array.scatter(~T: Data, ~E: Data, ~f: E -> U32 -> U32 & T, env: E, count: U32, a: Array<T>) -> Array<T>:
  (same, size) = Array.size(T, a)
  Slice.to_array(T, Slice.scatter(~T, ~Both<U32, E>, ~(e => i => $Array.deposit(~T, ~E, ~f, e, i)),
    Both{size, env}, count, Slice.from_array(T, same)))

def Frozen.total(~T: Data, ~op: T -> T -> T, cells: Frozen<T>) -> T:
  FrozenSlice.total(~T, ~op, $Frozen.to_slice(T, cells))

def Array.total(~T: Data, ~op: T -> T -> T, a: Array<T>) -> Array<T> & T:
  Array.reduce(~T, ~T, ~Unit, ~(_ => _ => x => x), ~op, Unit{}, a)

def Array.prefixes(~T: Data, ~op: T -> T -> T, a: Array<T>) -> Array<T>:
  $Slice.same_array(T, Slice.prefixes(~T, ~op, Slice.from_array(T, a)))
