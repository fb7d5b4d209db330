# Slices: views of any length but 0. Every index is taken modulo the length. The bodies are models for proofs; a
# run moves no cell unless a comment says so.

# A read-only slice, which any number may hold.
type FrozenSlice<-T: Data> is Data:
  $Cells{+last: Nat, +row: $Row(T, last)}

type Slice<-T: Data> is Type:
  $Slice{+cells: FrozenSlice<T>}

# Where a run stops, the model is stuck on one of these laws. They prove nothing new: each is given a cell, which is
# Data, and a total def could build the result from copies of it.

law $Slice.of_no_cells:
  for -T: Data
  for cell: T
  Slice<T>

law $split_out_of_range:
  for -T: Data
  for cells: FrozenSlice<T>
  FrozenSlice<T> & FrozenSlice<T>

law $Slice.not_a_power_of_two:
  for -T: Data
  for cells: FrozenSlice<T>
  Array<T>

def $Cells.length(-T: Data, f: FrozenSlice<T>) -> Nat:
  $Cells{last, _} = f
  1n+last

def $Cells.wrap(last: Nat, i: U32) -> Nat:
  Nat.mod(U32.to_nat(i), 1n+last)

def $Cells.write(-T: Data, f: FrozenSlice<T>, i: U32, v: T) -> FrozenSlice<T>:
  $Cells{last, row} = f
  $Cells{last, $Row.write(T, last, row, $Cells.wrap(last, i), v)}

def $Cells.append(-T: Data, left: FrozenSlice<T>, right: FrozenSlice<T>) -> FrozenSlice<T>:
  match left right:
    case $Cells{a, xs} $Cells{b, ys}: $Cells{1n+Nat.add(a, b), $Row.append(T, a, b, xs, ys)}

def $Cells.parts(-T: Data, whole: FrozenSlice<T>, +a: Nat, b: Nat, cast: Maybe<&2, $Row(T, 1n+Nat.add(a, b))>)
  -> FrozenSlice<T> & FrozenSlice<T>:
  match cast:
    case None{}: $split_out_of_range(T, whole)
    case Some{+row}: ($Cells{a, $Row.front(T, a, b, row)}, $Cells{b, $Row.back(T, a, b, row)})

def $Cells.split(-T: Data, f: FrozenSlice<T>, +at: Nat) -> FrozenSlice<T> & FrozenSlice<T>:
  match f at:
    case $Cells{last, row} 0n: $split_out_of_range(T, f)
    case $Cells{last, row} 1n+a:
      +b = Nat.sub(last, at)
      $Cells.parts(T, f, a, b, $Nat.cast(n => $Row(T, n), last, 1n+Nat.add(a, b), row))

def FrozenSlice.size(-T: Data, f: FrozenSlice<T>) -> U32:
  U32.from_nat($Cells.length(T, f))

def FrozenSlice.get(-T: Data, f: FrozenSlice<T>, i: U32) -> T:
  $Cells{last, row} = f
  $Row.read(T, last, row, $Cells.wrap(last, i))

def $Slice.replicate(-T: Data, +length: Nat, v: T) -> Slice<T>:
  match length:
    case 0n: $Slice.of_no_cells(T, v)
    case 1n+last: $Slice{$Cells{last, $Row.replicate(T, last, v)}}

# The length, or 0 if it is above 2^31.
def $Slice.bounded(+length: U32) -> Nat:
  Bool.pick(Nat, U32.is_le(length, 2147483648), U32.to_nat(length), 0n)

# `length` copies of v. It stops the run unless there are from 1 to 2^31.
def Slice.new(-T: Data, +length: U32, +v: T) -> Slice<T>:
  $Slice.replicate(T, $Slice.bounded(length), v)

def Slice.size(-T: Data, s: Slice<T>) -> Slice<T> & U32:
  $Slice{f} = s
  (s, FrozenSlice.size(T, f))

def Slice.get(-T: Data, s: Slice<T>, +i: U32) -> Slice<T> & T:
  $Slice{f} = s
  (s, FrozenSlice.get(T, f, i))

def Slice.set(-T: Data, s: Slice<T>, i: U32, v: T) -> Slice<T>:
  $Slice{f} = s
  $Slice{$Cells.write(T, f, i, v)}

# Stores v and gives the old value.
def Slice.swap(-T: Data, s: Slice<T>, +i: U32, v: T) -> Slice<T> & T:
  $Slice{f} = s
  (Slice.set(T, s, i, v), FrozenSlice.get(T, f, i))

# The original, and an independent copy.
def Slice.clone(-T: Data, s: Slice<T>) -> Slice<T> & Slice<T>:
  $Slice{f} = s
  (s, s)

def $Slice.both(-T: Data, parts: FrozenSlice<T> & FrozenSlice<T>) -> Slice<T> & Slice<T>:
  (left, right) = parts
  ($Slice{left}, $Slice{right})

# The first `at` cells, and the rest. It stops the run if either part would be empty.
def Slice.split_at(-T: Data, s: Slice<T>, +at: U32) -> Slice<T> & Slice<T>:
  $Slice{f} = s
  $Slice.both(T, $Cells.split(T, f, U32.to_nat(at)))

# It copies both unless `right` starts where `left` ends.
def Slice.join(-T: Data, left: Slice<T>, right: Slice<T>) -> Slice<T>:
  match left right:
    case $Slice{f} $Slice{g}: $Slice{$Cells.append(T, f, g)}

def Slice.freeze(-T: Data, s: Slice<T>) -> FrozenSlice<T>:
  $Slice{f} = s
  f

# Makes the cells writable again. It copies them if another reader is still alive.
def Slice.thaw(-T: Data, f: FrozenSlice<T>) -> Slice<T>:
  $Slice{f}

# Lets k read the slice, then gives the slice back. It copies the cells if a reader outlives k.
def Slice.lend(-T: Data, -R: Type, s: Slice<T>, k: FrozenSlice<T> -> R) -> Slice<T> & R:
  $Slice{f} = s
  (s, k(f))

def Slice.from_array(-T: Data, a: Array<T>) -> Slice<T>:
  match a:
    case ALeaf{x}: $Slice{$Cells{0n, $One{x}}}
    case ANode{xs, ys}: Slice.join(T, Slice.from_array(T, xs), Slice.from_array(T, ys))

# It stops the run unless the length is a power of two.
def Slice.to_array(-T: Data, s: Slice<T>) -> Array<T>:
  $Slice{$Cells{last, row}} = s
  +depth = U32.log2(U32.from_nat(1n+last))
  match $Nat.cast(n => $Row(T, n), last, $Row.last_of_tree(depth), row):
    case None{}: $Slice.not_a_power_of_two(T, $Cells{last, row})
    case Some{cells}: $Row.to_tree(T, depth, cells)

def Slice.to_list(-T: Data, s: Slice<T>) -> List<&2, T>:
  $Slice{$Cells{last, row}} = s
  $Row.to_list(T, last, row)

# Puts `count` cells, from `start` on, before `rest`.
def $FrozenSlice.prepend(-T: Data, +count: Nat, +f: FrozenSlice<T>, +start: U32, rest: List<&2, T>) -> List<&2, T>:
  match count:
    case 0n: rest
    case 1n+p: $FrozenSlice.prepend(T, p, f, start, FrozenSlice.get(T, f, U32.add(start, U32.from_nat(p))) <> rest)

def $run.Slice.to_list(-T: Data, s: Slice<T>) -> List<&2, T>:
  +f = Slice.freeze(T, s)
  $FrozenSlice.prepend(T, U32.to_nat(FrozenSlice.size(T, f)), f, 0, [])
