# What the bulk operations mean: recursion over halves. A range is cut at the largest power of two below its length,
# and nothing is ever padded. A `depth` is any d for which the range has at most 2^d cells.

# A pair that is Data.
type Both<-A: Data, -B: Data> is Data:
  Both{+first: A, +second: B}

def Both.first(-A: Data, -B: Data, both: Both<A, B>) -> A:
  Both{first, _} = both
  first

def Both.second(-A: Data, -B: Data, both: Both<A, B>) -> B:
  Both{_, second} = both
  second

# Each of the caller's functions is applied in one place, and to variables that it may use freely.
def $Bulk.at(~T: Data, ~A: Type, ~E: Data, ~f: E -> U32 -> T -> A, env: E, index: U32, cell: T) -> A:
  +e = env
  +i = index
  +x = cell
  f(e, i, x)

def $Bulk.combine(~A: Data, ~op: A -> A -> A, left: A, right: A) -> A:
  +a = left
  +b = right
  op(a, b)

def $Bulk.depth(count: U32) -> Nat:
  1n+U32.log2(count)

# Rewrites the cells of s, whose first has this index.
def $Bulk.write(~T: Data, ~E: Data, ~f: E -> U32 -> T -> T, +depth: Nat, +env: E, +first: U32, s: Slice<T>) -> Slice<T>:
  match depth:
    case 0n:
      (cell, x) = Slice.get(T, s, 0)
      Slice.set(T, cell, 0, $Bulk.at(~T, ~T, ~E, ~f, env, first, x))
    case 1n+p:
      +half = U32.shln(1, p)
      (whole, count) = Slice.size(T, s)
      if U32.is_le(count, half):
        $Bulk.write(~T, ~E, ~f, p, env, first, whole)
      else:
        (lo, hi) = Slice.split_at(T, whole, half)
        l r = $Bulk.write(~T, ~E, ~f, p, env, first, lo) $Bulk.write(~T, ~E, ~f, p, env, U32.add(first, half), hi)
        Slice.join(T, l, r)

# The reduction of `count` indices, at least one, from `first` on.
def $Bulk.tree(~A: Data, ~E: Data, ~f: E -> U32 -> A, ~op: A -> A -> A, +depth: Nat, +env: E, +first: U32, +count: U32)
  -> A:
  match depth:
    case 0n: f(env, first)
    case 1n+p:
      +half = U32.shln(1, p)
      if U32.is_le(count, half):
        $Bulk.tree(~A, ~E, ~f, ~op, p, env, first, count)
      else:
        +middle = U32.add(first, half)
        +rest = U32.sub(count, half)
        l r = $Bulk.tree(~A, ~E, ~f, ~op, p, env, first, half) $Bulk.tree(~A, ~E, ~f, ~op, p, env, middle, rest)
        $Bulk.combine(~A, ~op, l, r)

def $Bulk.read(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, source: Both<FrozenSlice<T>, E>, +i: U32) -> A:
  Both{cells, env} = source
  $Bulk.at(~T, ~A, ~E, ~f, env, i, FrozenSlice.get(T, cells, i))

def $Bulk.tree_of_cells(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A,
  source: Both<FrozenSlice<T>, E>, first: U32, +count: U32) -> A:
  $Bulk.tree(~A, ~Both<FrozenSlice<T>, E>, ~(s => i => $Bulk.read(~T, ~A, ~E, ~f, s, i)), ~op,
    $Bulk.depth(count), source, first, count)

def $Bulk.unless_first(~T: Data, ~E: Data, ~f: E -> U32 -> T, +env: E, +i: U32, first: T) -> T:
  if U32.is_zero(i):
    first
  else:
    f(env, i)

# A slice is made from a cell, so the first is computed before the others.
def $Bulk.build(~T: Data, ~E: Data, ~f: E -> U32 -> T, +count: U32, +env: E) -> Slice<T>:
  $Bulk.write(~T, ~E, ~(e => i => x => $Bulk.unless_first(~T, ~E, ~f, e, i, x)),
    $Bulk.depth(count), env, 0, Slice.new(T, count, f(env, 0)))

def $Bulk.segment(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A,
  segments: Both<U32, Both<FrozenSlice<T>, E>>, number: U32) -> A:
  Both{length, Both{cells, env}} = segments
  +first = U32.mul(number, length)
  +count = U32.min(length, U32.sub(FrozenSlice.size(T, cells), first))
  $Bulk.tree_of_cells(~T, ~A, ~E, ~f, ~op, Both{cells, env}, first, count)

def $Bulk.pair(~T: Data, ~op: T -> T -> T, +cells: FrozenSlice<T>, number: U32) -> T:
  +i = U32.shl(number)
  $Bulk.combine(~T, ~op, FrozenSlice.get(T, cells, i), FrozenSlice.get(T, cells, U32.inc(i)))

# The prefix that ends with x at i, from the prefixes of the pairs.
def $Bulk.prefix(~T: Data, ~op: T -> T -> T, pairs: FrozenSlice<T>, +i: U32, x: T) -> T:
  if U32.is_zero(i):
    x
  elif U32.is_even(i):
    $Bulk.combine(~T, ~op, FrozenSlice.get(T, pairs, U32.sub(U32.shr(i), 1)), x)
  else:
    FrozenSlice.get(T, pairs, U32.shr(i))

# Scans the pairs, and then fills in between them. So a prefix folds its maximal aligned blocks from left to right.
def $Bulk.prefixes(~T: Data, ~op: T -> T -> T, +depth: Nat, s: Slice<T>) -> Slice<T>:
  match depth:
    case 0n: s
    case 1n+p:
      (whole, +count) = Slice.size(T, s)
      if U32.is_le(count, 1):
        whole
      else:
        (same, pairs) = Slice.lend(T, Slice<T>, whole,
          cells => $Bulk.build(~T, ~FrozenSlice<T>, ~(c => i => $Bulk.pair(~T, ~op, c, i)), U32.shr(count), cells))
        $Bulk.write(~T, ~FrozenSlice<T>, ~(c => i => x => $Bulk.prefix(~T, ~op, c, i, x)),
          depth, Slice.freeze(T, $Bulk.prefixes(~T, ~op, p, pairs)), 0, same)

# Combines `left` values into their cells, one after another, from the index i on.
def $Bulk.deposit(~T: Data, ~E: Data, ~f: E -> U32 -> Unit -> U32 & T, ~op: T -> T -> T,
  left: Nat, +i: U32, +env: E, s: Slice<T>) -> Slice<T>:
  match left:
    case 0n: s
    case 1n+p:
      (+place, value) = $Bulk.at(~Unit, ~(U32 & T), ~E, ~f, env, i, Unit{})
      (same, old) = Slice.get(T, s, place)
      $Bulk.deposit(~T, ~E, ~f, ~op, p, U32.inc(i), env, Slice.set(T, same, place, $Bulk.combine(~T, ~op, old, value)))

# A `par` agent takes the place of each def below, which the compiler knows by its name. Its arguments end with the
# environment. Where there are no cells to read, the function is given `Unit{}` for one.

def $Bulk.tabulate(~T: Data, ~E: Data, ~f: E -> U32 -> Unit -> T, count: U32, env: E) -> Slice<T>:
  $Bulk.build(~T, ~E, ~(e => i => $Bulk.at(~Unit, ~T, ~E, ~f, e, i, Unit{})), count, env)

def $Bulk.update(~T: Data, ~E: Data, ~f: E -> U32 -> T -> T, s: Slice<T>, env: E) -> Slice<T>:
  (whole, count) = Slice.size(T, s)
  $Bulk.write(~T, ~E, ~f, $Bulk.depth(count), env, 0, whole)

def $Bulk.reduce(~T: Data, ~A: Data, ~E: Data, ~f: E -> U32 -> T -> A, ~op: A -> A -> A,
  +cells: FrozenSlice<T>, env: E) -> A:
  $Bulk.tree_of_cells(~T, ~A, ~E, ~f, ~op, Both{cells, env}, 0, FrozenSlice.size(T, cells))

def $Bulk.reduce_range(~A: Data, ~E: Data, ~f: E -> U32 -> Unit -> A, ~op: A -> A -> A,
  first: U32, +count: U32, env: E) -> A:
  $Bulk.tree(~A, ~E, ~(e => i => $Bulk.at(~Unit, ~A, ~E, ~f, e, i, Unit{})), ~op, $Bulk.depth(count), env, first, count)

def $Bulk.histogram(~T: Data, ~E: Data, ~f: E -> U32 -> Unit -> U32 & T, ~op: T -> T -> T,
  bins: Slice<T>, count: U32, env: E) -> Slice<T>:
  $Bulk.deposit(~T, ~E, ~f, ~op, U32.to_nat(count), 0, env, bins)

def $Bulk.scatter(~T: Data, ~E: Data, ~f: E -> U32 -> Unit -> U32 & T, s: Slice<T>, count: U32, env: E) -> Slice<T>:
  $Bulk.deposit(~T, ~E, ~f, ~(old => new => new), U32.to_nat(count), 0, env, s)

# These give `model`, which is a call of a def above. They show the compiler the functions that the agent uses.

def $Bulk.mapping(-T: Data, -A: Type, -E: Data, -R: Type, element: E -> U32 -> T -> A, model: R) -> R:
  model

def $Bulk.combining(-T: Data, -A: Type, -C: Data, -E: Data, -R: Type,
  element: E -> U32 -> T -> A, combine: C -> C -> C, model: R) -> R:
  model
