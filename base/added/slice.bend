# Slices: tensors of one axis, under shorter names.

def Slice(-T: Data) -> Type:
  Tensor<T, 1n>

def FrozenSlice(-T: Data) -> Data:
  FrozenTensor<T, 1n>

# `length` copies of v.
def Slice.new(-T: Data, +length: U32, +v: T) -> Slice<T>:
  Tensor.new(T, 1n, [length], v)

def FrozenSlice.size(-T: Data, f: FrozenSlice<T>) -> U32:
  FrozenTensor.extent(T, 1n, f, 0n)

def FrozenSlice.get(-T: Data, f: FrozenSlice<T>, i: U32) -> T:
  FrozenTensor.get(T, 1n, f, [i])

def Slice.size(-T: Data, s: Slice<T>) -> Slice<T> & U32:
  Tensor.extent(T, 1n, s, 0n)

def Slice.get(-T: Data, s: Slice<T>, +i: U32) -> Slice<T> & T:
  Tensor.get(T, 1n, s, [i])

def Slice.set(-T: Data, s: Slice<T>, i: U32, v: T) -> Slice<T>:
  Tensor.set(T, 1n, s, [i], v)

# Stores v and gives the old value.
def Slice.swap(-T: Data, s: Slice<T>, +i: U32, v: T) -> Slice<T> & T:
  Tensor.swap(T, 1n, s, [i], v)

# The original, and an independent copy.
def Slice.clone(-T: Data, s: Slice<T>) -> Slice<T> & Slice<T>:
  Tensor.clone(T, 1n, s)

# The first `at` cells, and the rest. Either may be empty. It stops the run if `at` is more than the length.
def Slice.split_at(-T: Data, s: Slice<T>, +at: U32) -> Slice<T> & Slice<T>:
  Tensor.split(T, 1n, s, 0n, at)

# It copies unless `right` starts where `left` ends. Appending a few cells at a time takes amortised time in those.
def Slice.join(-T: Data, left: Slice<T>, right: Slice<T>) -> Slice<T>:
  Tensor.join(T, 1n, 0n, left, right)

def Slice.freeze(-T: Data, s: Slice<T>) -> FrozenSlice<T>:
  Tensor.freeze(T, 1n, s)

# Makes the cells writable again. It copies them if another reader is still alive.
def Slice.thaw(-T: Data, f: FrozenSlice<T>) -> Slice<T>:
  Tensor.thaw(T, 1n, f)

# Lets k read the slice, then gives the slice back. It copies the cells if a reader outlives k.
def Slice.lend(-T: Data, -R: Type, s: Slice<T>, k: FrozenSlice<T> -> R) -> Slice<T> & R:
  Tensor.lend(T, 1n, R, s, k)

def $Slice.of(-T: Data, line: $Line<T>) -> Slice<T>:
  $Tensor{$Frozen{0n, {==}, $Cells{Unit{}, line}}}

# What holds of every tensor whose model has the rank n holds of v.
def $Tensor.by_rank(-T: Data, -n: Nat, -P: Tensor<T, n> -> Type, v: Tensor<T, n>,
  proof: @cells: $Cells<T, $Nat.before(n)> -> P($Tensor{$Frozen{$Nat.before(n), {==}, cells}})) -> P(v):
  $Tensor{$Frozen{inner, ranked, cells}} = v
  any : @own: $Cells<T, inner> -> P($Tensor{$Frozen{inner, ranked, own}}) =
    (%path@ranked : @own: $Cells<T, _> -> P($Tensor{$Frozen{_, path, own}}); proof)
  any(cells)

def $Slice.of_cells(-T: Data, -P: Slice<T> -> Type, proof: @line: $Line<T> -> P($Slice.of(T, line)),
  cells: $Cells<T, 0n>) -> P($Tensor{$Frozen{0n, {==}, cells}}):
  $Cells{Unit{}, line} = cells
  proof(line)

# Every slice is one line.
def $Slice.by_line(-T: Data, -P: Slice<T> -> Type, s: Slice<T>, proof: @line: $Line<T> -> P($Slice.of(T, line))) -> P(s):
  $Tensor.by_rank(T, 1n, P, s, $Slice.of_cells(T, P, proof))

def Slice.from_array(-T: Data, a: Array<T>) -> Slice<T>:
  match a:
    case ALeaf{x}: Slice.new(T, 1, x)
    case ANode{xs, ys}: Slice.join(T, Slice.from_array(T, xs), Slice.from_array(T, ys))

def $Line.to_array(-T: Data, +line: $Line<T>) -> Array<T>:
  $Line{extent, row} = line
  +depth = U32.log2(U32.from_nat(extent))
  match $Nat.cast(n => $Row(T, $Nat.before(n)), extent, 1n+$Row.last_of_tree(depth), row):
    case None{}: $stopped(Array<T>, ALeaf{$Line.get(T, line, 0n)})
    case Some{cells}: $Row.to_tree(T, depth, cells)

# It stops the run unless the length is a power of two.
def Slice.to_array(-T: Data, s: Slice<T>) -> Array<T>:
  $Slice.by_line(T, _ => Array<T>, s, line => $Line.to_array(T, line))

def Slice.to_list(-T: Data, s: Slice<T>) -> List<&2, T>:
  $Slice.by_line(T, _ => List<&2, T>, s, line => $Line.to_list(T, line))

# Puts the first `count` cells before `rest`.
def $FrozenSlice.prepend(-T: Data, +count: Nat, +f: FrozenSlice<T>, rest: List<&2, T>) -> List<&2, T>:
  match count:
    case 0n: rest
    case 1n+p: $FrozenSlice.prepend(T, p, f, FrozenSlice.get(T, f, U32.from_nat(p)) <> rest)

def $FrozenSlice.to_list(-T: Data, +f: FrozenSlice<T>) -> List<&2, T>:
  $FrozenSlice.prepend(T, U32.to_nat(FrozenSlice.size(T, f)), f, [])

def $run.Slice.to_list(-T: Data, s: Slice<T>) -> List<&2, T>:
  $FrozenSlice.to_list(T, Slice.freeze(T, s))
