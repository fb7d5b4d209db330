# Tensors: views of one to six axes, any of which may be empty. `at` and `shape` have a number for each axis, and axes
# count from 0n. An index outside its extent stops a run, and in the model wraps.
#
# The bodies are models for proofs; a run moves no cell unless a comment says so.

# A read-only tensor, which any number may hold. Its model keeps its rank, since `n` is erased.
type FrozenTensor<-T: Data, -n: Nat> is Data:
  $Frozen{+inner: Nat, +ranked: {$Nat.before(n) == inner : Nat}, +cells: $Cells<T, inner>}

type Tensor<-T: Data, -n: Nat> is Type:
  $Tensor{+cells: FrozenTensor<T, n>}

def Tensor.freeze(-T: Data, -n: Nat, v: Tensor<T, n>) -> FrozenTensor<T, n>:
  $Tensor{f} = v
  f

# Makes the cells writable again. It copies them unless f is the last reader of all that was frozen.
def Tensor.thaw(-T: Data, -n: Nat, f: FrozenTensor<T, n>) -> Tensor<T, n>:
  $Tensor{f}

# Lets k read the tensor, then gives the tensor back. It copies the cells if a reader outlives k.
def Tensor.lend(-T: Data, -n: Nat, -R: Type, v: Tensor<T, n>, k: FrozenTensor<T, n> -> R) -> Tensor<T, n> & R:
  $Tensor{f} = v
  (v, k(f))

def $Tensor.if_ranked(-A: Type, +n: Nat, shape: List<&2, U32>, x: A) -> A:
  $unless_stopped(A, Nat.is_eq(n, List.length(&2, U32, shape)) && Nat.is_le(1n, n) && Nat.is_le(n, 6n), x)

# A copy of x in every cell.
def Tensor.new(-T: Data, +n: Nat, +shape: List<&2, U32>, +x: T) -> Tensor<T, n>:
  $Tensor.if_ranked(Tensor<T, n>, n, shape, $Tensor{$Frozen{$Nat.before(n), {==},
    $Cells.replicate(T, $Nat.before(n), $Shape.from_list(1n+$Nat.before(n), $Nats(shape)), x)}})

def $FrozenTensor.extents(-T: Data, -n: Nat, f: FrozenTensor<T, n>) -> List<&2, Nat>:
  $Frozen{inner, _, cells} = f
  $Cells.extents(T, inner, cells)

def $FrozenTensor.count_along(-T: Data, -n: Nat, f: FrozenTensor<T, n>, axis: Nat) -> Nat:
  $Nats.at($FrozenTensor.extents(T, n, f), axis)

def FrozenTensor.extent(-T: Data, -n: Nat, f: FrozenTensor<T, n>, axis: Nat) -> U32:
  U32.from_nat($FrozenTensor.count_along(T, n, f, axis))

def Tensor.extent(-T: Data, -n: Nat, v: Tensor<T, n>, axis: Nat) -> Tensor<T, n> & U32:
  $Tensor{f} = v
  (v, FrozenTensor.extent(T, n, f, axis))

def FrozenTensor.get(-T: Data, -n: Nat, f: FrozenTensor<T, n>, at: List<&2, U32>) -> T:
  $Frozen{inner, _, cells} = f
  $Cells.get(T, inner, cells, $Nats(at))

def Tensor.get(-T: Data, -n: Nat, v: Tensor<T, n>, at: List<&2, U32>) -> Tensor<T, n> & T:
  $Tensor{f} = v
  (v, FrozenTensor.get(T, n, f, at))

def Tensor.set(-T: Data, -n: Nat, v: Tensor<T, n>, at: List<&2, U32>, x: T) -> Tensor<T, n>:
  $Tensor{$Frozen{inner, ranked, cells}} = v
  $Tensor{$Frozen{inner, ranked, $Cells.set(T, inner, cells, $Nats(at), x)}}

# Stores x and gives the old value.
def Tensor.swap(-T: Data, -n: Nat, v: Tensor<T, n>, +at: List<&2, U32>, x: T) -> Tensor<T, n> & T:
  $Tensor{f} = v
  (Tensor.set(T, n, v, at, x), FrozenTensor.get(T, n, f, at))

# The original, and an independent copy.
def Tensor.clone(-T: Data, -n: Nat, v: Tensor<T, n>) -> Tensor<T, n> & Tensor<T, n>:
  $Tensor{f} = v
  (v, v)

# A copy, whose cells lie in C order with no gaps.
def FrozenTensor.copy(-T: Data, -n: Nat, f: FrozenTensor<T, n>) -> Tensor<T, n>:
  $Tensor{f}

# Copies f's cells into v. It stops the run if their shapes differ.
def Tensor.assign(-T: Data, -n: Nat, v: Tensor<T, n>, +f: FrozenTensor<T, n>) -> Tensor<T, n>:
  $Tensor{old} = v
  $unless_stopped(Tensor<T, n>, $Nats.is_eq($FrozenTensor.extents(T, n, old), $FrozenTensor.extents(T, n, f)), $Tensor{f})

def $Tensor.both(-T: Data, -n: Nat, +inner: Nat, +ranked: {$Nat.before(n) == inner : Nat}, +axis: Nat,
  parts: $Cells<T, inner> & $Cells<T, inner>) -> Tensor<T, n> & Tensor<T, n>:
  (first, second) = parts
  ($Tensor{$Frozen{inner, ranked, $Cells.exchange(T, inner, first, axis)}},
    $Tensor{$Frozen{inner, ranked, $Cells.exchange(T, inner, second, axis)}})

def $Tensor.split_at(-T: Data, -n: Nat, v: Tensor<T, n>, +axis: Nat, at: Nat) -> Tensor<T, n> & Tensor<T, n>:
  $Tensor{$Frozen{inner, ranked, cells}} = v
  $Tensor.both(T, n, inner, ranked, axis, $Cells.split(T, inner, $Cells.exchange(T, inner, cells, axis), at))

# The cells before index `at` of the axis, and the rest. Either may be empty. It stops the run if `at` is above the extent.
def Tensor.split(-T: Data, -n: Nat, v: Tensor<T, n>, axis: Nat, at: U32) -> Tensor<T, n> & Tensor<T, n>:
  $Tensor.split_at(T, n, v, axis, U32.to_nat(at))

# The split at count * width, or at the extent if that is less. The product does not wrap.
def Tensor.cut(-T: Data, -n: Nat, v: Tensor<T, n>, +axis: Nat, count: U32, width: U32) -> Tensor<T, n> & Tensor<T, n>:
  $Tensor{f} = v
  at = Nat.min(Nat.mul(U32.to_nat(count), U32.to_nat(width)), $FrozenTensor.count_along(T, n, f, axis))
  $Tensor.split_at(T, n, v, axis, at)

def $Tensor.append(-T: Data, -n: Nat, +axis: Nat, first: FrozenTensor<T, n>, second: FrozenTensor<T, n>)
  -> FrozenTensor<T, n>:
  match first second:
    case $Frozen{inner, ranked, cells} $Frozen{other, _, more}:
      match $Nat.cast(any => $Cells<T, any>, other, inner, more):
        case None{}: first
        case Some{next}:
          whole = $Cells.append(T, inner, $Cells.exchange(T, inner, cells, axis), $Cells.exchange(T, inner, next, axis))
          $Frozen{inner, ranked, $Cells.exchange(T, inner, whole, axis)}

# It stops the run if the extents on another axis differ. It copies unless `second` starts where `first` ends, as the
# parts of a split do. Appending along the first axis, a little at a time, takes amortised time in what is appended.
def Tensor.join(-T: Data, -n: Nat, axis: Nat, first: Tensor<T, n>, second: Tensor<T, n>) -> Tensor<T, n>:
  $Tensor{$Tensor.append(T, n, axis, Tensor.freeze(T, n, first), Tensor.freeze(T, n, second))}

def $FrozenTensor.gathering(-T: Data, -n: Nat, f: FrozenTensor<T, n>, gather: $Gather) -> $Gathering<T>:
  $Frozen{inner, _, cells} = f
  $Gathering{gather, inner, cells}

# A tensor of f's rank, with these extents.
def $FrozenTensor.gather(-T: Data, -n: Nat, f: FrozenTensor<T, n>, extents: List<&2, Nat>, from: $Gathering<T>)
  -> FrozenTensor<T, n>:
  $Frozen{inner, ranked, _} = f
  $Frozen{inner, ranked, $Cells.gather(T, inner, extents, from)}

# The cells at index i of an axis, which the result lacks. It stops the run if f has no other axis.
def FrozenTensor.index(-T: Data, -n: Nat, +f: FrozenTensor<T, 1n+n>, +axis: Nat, i: U32) -> FrozenTensor<T, n>:
  $Frozen{inner, ranked, cells} = f
  $Frozen{$Nat.before(inner), Equal.cong(Nat, Nat, $Nat.before, n, inner, ranked),
    $Cells.gather(T, $Nat.before(inner), $Nats.remove($Cells.extents(T, inner, cells), axis),
      $Gathering{$AtIndex{axis, U32.to_nat(i)}, inner, cells})}

def $FrozenTensor.stepped(-T: Data, -n: Nat, +f: FrozenTensor<T, n>, +axis: Nat, +from: Nat, +to: Nat, +step: Nat)
  -> FrozenTensor<T, n>:
  count = Nat.div(Nat.add(Nat.sub(to, from), $Nat.before(step)), step)
  fits = Nat.is_le(from, to) && Nat.is_le(to, $FrozenTensor.count_along(T, n, f, axis)) && Nat.is_lt(0n, step)
  $unless_stopped(FrozenTensor<T, n>, fits, $FrozenTensor.gather(T, n, f,
    $Nats.set($FrozenTensor.extents(T, n, f), axis, count), $FrozenTensor.gathering(T, n, f, $InRange{axis, from, step})))

# The cells at from, from + step and so on, below `to`. It stops the run unless from <= to <= extent and step > 0.
def FrozenTensor.range(-T: Data, -n: Nat, f: FrozenTensor<T, n>, axis: Nat, from: U32, to: U32, step: U32)
  -> FrozenTensor<T, n>:
  $FrozenTensor.stepped(T, n, f, axis, U32.to_nat(from), U32.to_nat(to), U32.to_nat(step))

def FrozenTensor.transpose(-T: Data, f: FrozenTensor<T, 2n>) -> FrozenTensor<T, 2n>:
  $Frozen{inner, ranked, cells} = f
  $Frozen{inner, ranked, $Cells.exchange(T, inner, cells, 1n)}

# The same cells in C order, with m axes. It copies them if no strides give that order, and stops the run if the shape
# has another number of cells.
def FrozenTensor.reshape(-T: Data, -n: Nat, +m: Nat, +f: FrozenTensor<T, n>, +shape: List<&2, U32>) -> FrozenTensor<T, m>:
  +new +old = $Nats(shape) $FrozenTensor.extents(T, n, f)
  cells = $Cells.gather(T, $Nat.before(m), new, $FrozenTensor.gathering(T, n, f, $Regrouped{new, old}))
  $Tensor.if_ranked(FrozenTensor<T, m>, m, shape,
    $unless_stopped(FrozenTensor<T, m>, Nat.is_eq($Nats.product(new), $Nats.product(old)),
      $Frozen{$Nat.before(m), {==}, cells}))

def Tensor.reshape(-T: Data, -n: Nat, +m: Nat, v: Tensor<T, n>, shape: List<&2, U32>) -> Tensor<T, m>:
  $Tensor{FrozenTensor.reshape(T, n, m, Tensor.freeze(T, n, v), shape)}

# f, with `part` in the place of a range.
def $FrozenTensor.patch(-T: Data, -n: Nat, +f: FrozenTensor<T, n>, +axis: Nat, +from: Nat, +to: Nat, +step: Nat,
  +part: FrozenTensor<T, n>) -> FrozenTensor<T, n>:
  wanted = $FrozenTensor.extents(T, n, $FrozenTensor.stepped(T, n, f, axis, from, to, step))
  patched = $FrozenTensor.gathering(T, n, $Tensor.append(T, n, axis, f, part),
    $Patched{axis, from, to, step, $FrozenTensor.count_along(T, n, f, axis)})
  $unless_stopped(FrozenTensor<T, n>, $Nats.is_eq(wanted, $FrozenTensor.extents(T, n, part)),
    $FrozenTensor.gather(T, n, f, $FrozenTensor.extents(T, n, f), patched))

# Hands k the part that `FrozenTensor.range` names, and puts what k gives in its place. That copies the part unless k
# gives back its argument, and stops the run if the shapes differ.
def Tensor.with_range(-T: Data, -n: Nat, v: Tensor<T, n>, +axis: Nat, +from: U32, +to: U32, +step: U32,
  k: Tensor<T, n> -> Tensor<T, n>) -> Tensor<T, n>:
  $Tensor{f} = v
  part = Tensor.freeze(T, n, k($Tensor{FrozenTensor.range(T, n, f, axis, from, to, step)}))
  $Tensor{$FrozenTensor.patch(T, n, f, axis, U32.to_nat(from), U32.to_nat(to), U32.to_nat(step), part)}

# The same, for the part that `FrozenTensor.index` names.
def Tensor.with_index(-T: Data, -n: Nat, v: Tensor<T, 1n+n>, +axis: Nat, +i: U32, k: Tensor<T, n> -> Tensor<T, n>)
  -> Tensor<T, 1n+n>:
  $Tensor{f} = v
  +part = Tensor.freeze(T, n, k($Tensor{FrozenTensor.index(T, n, f, axis, i)}))
  thick = $FrozenTensor.gather(T, 1n+n, f, $Nats.insert($FrozenTensor.extents(T, n, part), axis, 1n),
    $FrozenTensor.gathering(T, n, part, $NewAxis{axis}))
  $Tensor{$FrozenTensor.patch(T, 1n+n, f, axis, U32.to_nat(i), 1n+U32.to_nat(i), 1n, thick)}
