# Proved laws of tensors. The simpler side of each is on the left, ready for `%`.

# What `Tensor.extent` and `Tensor.get` answer, for use in statements.
def Tensor.extent_of(-T: Data, -n: Nat, v: Tensor<T, n>, axis: Nat) -> U32:
  Pair.snd(Tensor<T, n>, U32, Tensor.extent(T, n, v, axis))

def Tensor.at(-T: Data, -n: Nat, v: Tensor<T, n>, at: List<&2, U32>) -> T:
  Pair.snd(Tensor<T, n>, T, Tensor.get(T, n, v, at))

# An extent as a Nat, which does not wrap.
def Tensor.length(-T: Data, -n: Nat, v: Tensor<T, n>, axis: Nat) -> Nat:
  $FrozenTensor.count_along(T, n, Tensor.freeze(T, n, v), axis)

def $run.Tensor.length(-T: Data, -n: Nat, v: Tensor<T, n>, axis: Nat) -> Nat:
  U32.to_nat(Tensor.extent_of(T, n, v, axis))

def Tensor.thaw_freeze(-T: Data, -n: Nat, v: Tensor<T, n>)
  -> {v == Tensor.thaw(T, n, Tensor.freeze(T, n, v)) : Tensor<T, n>}:
  $Tensor{_} = v
  {==}

# What holds of every thawed tensor holds of v. A proof may use a tensor once, but a frozen one as often as it likes.
def Tensor.as_thawed(-T: Data, -n: Nat, -P: Tensor<T, n> -> Type, v: Tensor<T, n>,
  proof: @f: FrozenTensor<T, n> -> P(Tensor.thaw(T, n, f))) -> P(v):
  $Tensor{f} = v
  proof(f)

def $run.Tensor.as_thawed(-T: Data, -n: Nat, -P: Tensor<T, n> -> Type, v: Tensor<T, n>,
  proof: @f: FrozenTensor<T, n> -> P(Tensor.thaw(T, n, f))) -> P(Tensor.thaw(T, n, Tensor.freeze(T, n, v))):
  proof(Tensor.freeze(T, n, v))

# A read changes nothing.
def Tensor.get_at(-T: Data, -n: Nat, v: Tensor<T, n>, -at: List<&2, U32>)
  -> {(v, Tensor.at(T, n, v, at)) == Tensor.get(T, n, v, at) : Tensor<T, n> & T}:
  $Tensor{_} = v
  {==}

def Tensor.length_set(-T: Data, -n: Nat, v: Tensor<T, n>, -at: List<&2, U32>, -x: T, -axis: Nat)
  -> {Tensor.length(T, n, v, axis) == Tensor.length(T, n, Tensor.set(T, n, v, at, x), axis) : Nat}:
  $Tensor{$Frozen{_, _, $Cells{_, $Line{_, _}}}} = v
  {==}

def $Block.get_set(-T: Data, +axes: Nat, +shape: $Shape(axes), +block: $Block(T, axes, shape), +at: List<&2, Nat>, -x: T)
  -> {x == $Block.get(T, axes, shape, $Block.set(T, axes, shape, block, at, x), at) : T}:
  match axes shape:
    case 0n _: {==}
    case 1n+p $Extent{first, rest}:
      +i = $Nat.wrap(first, $Nats.at(at, 0n))
      +old = $Row.read($Block(T, p, rest), $Nat.before(first), block, i)
      %$Row.read_write($Block(T, p, rest), $Nat.before(first), block, i, $Block.set(T, p, rest, old, $Nats.rest(at), x)) :
        {x == $Block.get(T, p, rest, _, $Nats.rest(at)) : T};
      $Block.get_set(T, p, rest, old, $Nats.rest(at), x)

def Tensor.get_set(-T: Data, -n: Nat, v: Tensor<T, n>, at: List<&2, U32>, -x: T)
  -> {(Tensor.set(T, n, v, at, x), x) == Tensor.get(T, n, Tensor.set(T, n, v, at, x), at) : Tensor<T, n> & T}:
  $Tensor{$Frozen{inner, _, $Cells{shape, $Line{extent, row}}}} = v
  -written = Tensor.set(T, n, v, at, x)
  %$Block.get_set(T, 1n+inner, $Extent{extent, shape}, row, $Nats(at), x) :
    {(written, x) == (written, _) : Tensor<T, n> & T};
  {==}

def $Nats.differ(extents: List<&2, Nat>, +at: List<&2, Nat>, +other: List<&2, Nat>) -> Bool:
  match extents:
    case []: False{}
    case +extent <> rest:
      Bool.or(Nat.is_ne($Nat.wrap(extent, $Nats.at(at, 0n)), $Nat.wrap(extent, $Nats.at(other, 0n))),
        $Nats.differ(rest, $Nats.rest(at), $Nats.rest(other)))

# That two lists of indices name different cells in the model.
def Tensor.Apart(-T: Data, -n: Nat, v: Tensor<T, n>, at: List<&2, U32>, other: List<&2, U32>) -> Data:
  {$Nats.differ($FrozenTensor.extents(T, n, Tensor.freeze(T, n, v)), $Nats(at), $Nats(other)) == True{} : Bool}

def $Nat.same_unless_ne(i: Nat, j: Nat, e: {Nat.is_ne(i, j) == False{} : Bool}) -> {i == j : Nat}:
  match i j:
    case 0n 0n: {==}
    case 0n 1n+_: Bool.absurd({i == j : Nat}, Equal.sym(Bool, True{}, False{}, e))
    case 1n+_ 0n: Bool.absurd({i == j : Nat}, Equal.sym(Bool, True{}, False{}, e))
    case 1n+p 1n+q: %$Nat.same_unless_ne(p, q, e) : {i == 1n+_ : Nat}; {==}

# What `look` sees at j is the same after a write at i, if j is another place, or it sees the same in the new value.
def $Row.look_past_write(-X: Data, -T: Data, -look: X -> T, +last: Nat, +row: $Row(X, last), +i: Nat, +j: Nat, -new: X,
  i_fits: {Nat.is_le(i, last) == True{} : Bool}, j_fits: {Nat.is_le(j, last) == True{} : Bool},
  -inside: Bool, within: {inside == True{} : Bool} -> {look($Row.read(X, last, row, i)) == look(new) : T},
  here: Bool, is_here: {Nat.is_ne(i, j) == here : Bool}, differ: {Bool.or(here, inside) == True{} : Bool})
  -> {look($Row.read(X, last, row, j)) == look($Row.read(X, last, $Row.write(X, last, row, i, new), j)) : T}:
  match here:
    case True{}:
      %$Row.read_write_other(X, last, row, i, j, new, i_fits, j_fits, is_here) :
        {look($Row.read(X, last, row, j)) == look(_) : T};
      {==}
    case False{}:
      %$Nat.same_unless_ne(i, j, is_here) :
        {look($Row.read(X, last, row, _)) == look($Row.read(X, last, $Row.write(X, last, row, i, new), _)) : T};
      %$Row.read_write(X, last, row, i, new) : {look($Row.read(X, last, row, i)) == look(_) : T};
      within(differ)

def $Block.get_set_other(-T: Data, +axes: Nat, +shape: $Shape(axes), +block: $Block(T, axes, shape), +at: List<&2, Nat>,
  +other: List<&2, Nat>, -x: T, differ: {$Nats.differ($Shape.to_list(axes, shape), at, other) == True{} : Bool})
  -> {$Block.get(T, axes, shape, block, other)
    == $Block.get(T, axes, shape, $Block.set(T, axes, shape, block, at, x), other) : T}:
  match axes shape:
    case 0n _: Bool.absurd({block == x : T}, differ)
    case 1n+p $Extent{first, rest}:
      +i +j = $Nat.wrap(first, $Nats.at(at, 0n)) $Nat.wrap(first, $Nats.at(other, 0n))
      +old = $Row.read($Block(T, p, rest), $Nat.before(first), block, i)
      $Row.look_past_write($Block(T, p, rest), T, inner => $Block.get(T, p, rest, inner, $Nats.rest(other)),
        $Nat.before(first), block, i, j, $Block.set(T, p, rest, old, $Nats.rest(at), x),
        $Nat.wrap_fits(first, $Nats.at(at, 0n)), $Nat.wrap_fits(first, $Nats.at(other, 0n)),
        $Nats.differ($Shape.to_list(p, rest), $Nats.rest(at), $Nats.rest(other)),
        inside => $Block.get_set_other(T, p, rest, old, $Nats.rest(at), $Nats.rest(other), x, inside),
        Nat.is_ne(i, j), {==}, differ)

def Tensor.get_set_other(-T: Data, -n: Nat, v: Tensor<T, n>, at: List<&2, U32>, other: List<&2, U32>, -x: T,
  differ: Tensor.Apart(T, n, v, at, other))
  -> {(Tensor.set(T, n, v, at, x), Tensor.at(T, n, v, other))
    == Tensor.get(T, n, Tensor.set(T, n, v, at, x), other) : Tensor<T, n> & T}:
  $Tensor{$Frozen{inner, _, $Cells{shape, $Line{extent, row}}}} = v
  -written = Tensor.set(T, n, v, at, x)
  %$Block.get_set_other(T, 1n+inner, $Extent{extent, shape}, row, $Nats(at), $Nats(other), x, differ) :
    {(written, Tensor.at(T, n, v, other)) == (written, _) : Tensor<T, n> & T};
  {==}
