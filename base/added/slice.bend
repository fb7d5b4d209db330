# Slices: views of any length. An index outside one stops a run, and in the model wraps. The bodies are models for proofs;
# a run moves no cell unless a comment says so.

# A read-only slice, which any number may hold. The model of an empty one has a spare cell, which every index names, so
# that reading it proves nothing.
type FrozenSlice<-T: Data> is Data:
  $NoCells{+spare: T}
  $HasCells{+cells: $Filled<T>}

type Slice<-T: Data> is Type:
  $Slice{+cells: FrozenSlice<T>}

# Where a run stops, the model is stuck on one of these laws. They prove nothing new: each is given a cell, which is
# Data, and a total def could build the result from copies of it.

law $Slice.too_long:
  for -T: Data
  for cell: T
  Slice<T>

law $Slice.split_past_end:
  for -T: Data
  for cells: FrozenSlice<T>
  Slice<T> & Slice<T>

law $Slice.not_a_power_of_two:
  for -T: Data
  for cell: T
  Array<T>

def $FrozenSlice.length(-T: Data, f: FrozenSlice<T>) -> Nat:
  match f:
    case $NoCells{_}: 0n
    case $HasCells{cells}: $Cells.length(T, cells)

def FrozenSlice.size(-T: Data, f: FrozenSlice<T>) -> U32:
  U32.from_nat($FrozenSlice.length(T, f))

def FrozenSlice.get(-T: Data, f: FrozenSlice<T>, i: U32) -> T:
  match f:
    case $NoCells{spare}: spare
    case $HasCells{cells}: $Cells.get(T, cells, i)

def $FrozenSlice.write(-T: Data, f: FrozenSlice<T>, i: U32, v: T) -> FrozenSlice<T>:
  match f:
    case $NoCells{_}: $NoCells{v}
    case $HasCells{cells}: $HasCells{$Cells.write(T, cells, i, v)}

def $FrozenSlice.append(-T: Data, left: FrozenSlice<T>, right: FrozenSlice<T>) -> FrozenSlice<T>:
  match left right:
    case $NoCells{_} _: right
    case $HasCells{f} $NoCells{_}: left
    case $HasCells{f} $HasCells{g}: $HasCells{$Cells.append(T, f, g)}

def $Slice.replicate(-T: Data, fits: Bool, +length: Nat, v: T) -> Slice<T>:
  match fits length:
    case False{} _: $Slice.too_long(T, v)
    case True{} 0n: $Slice{$NoCells{v}}
    case True{} 1n+last: $Slice{$HasCells{$Cells{last, $Row.replicate(T, last, v)}}}

# `length` copies of v. It stops the run if that is more than 2^31.
def Slice.new(-T: Data, +length: U32, +v: T) -> Slice<T>:
  $Slice.replicate(T, U32.is_le(length, 2147483648), U32.to_nat(length), v)

def Slice.size(-T: Data, s: Slice<T>) -> Slice<T> & U32:
  $Slice{f} = s
  (s, FrozenSlice.size(T, f))

def Slice.get(-T: Data, s: Slice<T>, +i: U32) -> Slice<T> & T:
  $Slice{f} = s
  (s, FrozenSlice.get(T, f, i))

def Slice.set(-T: Data, s: Slice<T>, i: U32, v: T) -> Slice<T>:
  $Slice{f} = s
  $Slice{$FrozenSlice.write(T, f, i, v)}

# Stores v and gives the old value.
def Slice.swap(-T: Data, s: Slice<T>, +i: U32, v: T) -> Slice<T> & T:
  $Slice{f} = s
  (Slice.set(T, s, i, v), FrozenSlice.get(T, f, i))

# The original, and an independent copy.
def Slice.clone(-T: Data, s: Slice<T>) -> Slice<T> & Slice<T>:
  $Slice{f} = s
  (s, s)

def $Slice.both(-T: Data, parts: $Filled<T> & $Filled<T>) -> Slice<T> & Slice<T>:
  (left, right) = parts
  ($Slice{$HasCells{left}}, $Slice{$HasCells{right}})

def $Slice.split_at_end(-T: Data, +f: FrozenSlice<T>, +at: Nat) -> Slice<T> & Slice<T>:
  +none: FrozenSlice<T> = $NoCells{FrozenSlice.get(T, f, 0)}
  if Nat.is_eq(at, 0n):
    ($Slice{none}, $Slice{f})
  elif Nat.is_eq(at, $FrozenSlice.length(T, f)):
    ($Slice{f}, $Slice{none})
  else:
    $Slice.split_past_end(T, f)

def $Slice.split(-T: Data, cells: $Filled<T>, at: Nat, is_inside: Bool) -> Slice<T> & Slice<T>:
  match is_inside:
    case True{}: $Slice.both(T, $Cells.split(T, cells, at))
    case False{}: $Slice.split_at_end(T, $HasCells{cells}, at)

# The first `at` cells, and the rest. Either may be empty. It stops the run if `at` is more than the length.
def Slice.split_at(-T: Data, s: Slice<T>, +at: U32) -> Slice<T> & Slice<T>:
  +cut = U32.to_nat(at)
  match s:
    case $Slice{$NoCells{spare}}: $Slice.split_at_end(T, $NoCells{spare}, cut)
    case $Slice{$HasCells{cells}}: $Slice.split(T, cells, cut, $Nat.is_inside(cut, $Cells.length(T, cells)))

# It copies unless `right` starts where `left` ends. Appending a few cells at a time takes amortised time in those.
def Slice.join(-T: Data, left: Slice<T>, right: Slice<T>) -> Slice<T>:
  match left right:
    case $Slice{f} $Slice{g}: $Slice{$FrozenSlice.append(T, f, g)}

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
    case ALeaf{x}: $Slice{$HasCells{$Cells{0n, $One{x}}}}
    case ANode{xs, ys}: Slice.join(T, Slice.from_array(T, xs), Slice.from_array(T, ys))

# It stops the run unless the length is a power of two.
def Slice.to_array(-T: Data, s: Slice<T>) -> Array<T>:
  match s:
    case $Slice{$NoCells{spare}}: $Slice.not_a_power_of_two(T, spare)
    case $Slice{$HasCells{$Cells{last, row}}}:
      +depth = U32.log2(U32.from_nat(1n+last))
      match $Nat.cast(n => $Row(T, n), last, $Row.last_of_tree(depth), row):
        case None{}: $Slice.not_a_power_of_two(T, $Row.read(T, last, row, 0n))
        case Some{cells}: $Row.to_tree(T, depth, cells)

def Slice.to_list(-T: Data, s: Slice<T>) -> List<&2, T>:
  match s:
    case $Slice{$NoCells{_}}: []
    case $Slice{$HasCells{$Cells{last, row}}}: $Row.to_list(T, last, row)

# Puts `count` cells, from `start` on, before `rest`.
def $FrozenSlice.prepend(-T: Data, +count: Nat, +f: FrozenSlice<T>, +start: U32, rest: List<&2, T>) -> List<&2, T>:
  match count:
    case 0n: rest
    case 1n+p: $FrozenSlice.prepend(T, p, f, start, FrozenSlice.get(T, f, U32.add(start, U32.from_nat(p))) <> rest)

def $run.Slice.to_list(-T: Data, s: Slice<T>) -> List<&2, T>:
  +f = Slice.freeze(T, s)
  $FrozenSlice.prepend(T, U32.to_nat(FrozenSlice.size(T, f)), f, 0, [])
