# Proved laws of slices. The simpler side of each is on the left, ready for `%`.

# What `Slice.size` and `Slice.get` answer, for use in statements.
def Slice.size_of(-T: Data, s: Slice<T>) -> U32:
  Tensor.extent_of(T, 1n, s, 0n)

def Slice.at(-T: Data, s: Slice<T>, i: U32) -> T:
  Pair.snd(Slice<T>, T, Slice.get(T, s, i))

# The size as a Nat, which does not wrap.
def Slice.length(-T: Data, s: Slice<T>) -> Nat:
  Tensor.length(T, 1n, s, 0n)

# Whether `Slice.new` takes this length, as it takes every U32.
def Slice.is_length(length: U32) -> Bool:
  True{}

# The cell that i names in the model of a slice of this length.
def Slice.wrap(length: Nat, i: U32) -> Nat:
  $Nat.wrap(length, U32.to_nat(i))

def Slice.rejoin(-T: Data, parts: Slice<T> & Slice<T>) -> Slice<T>:
  (left, right) = parts
  Slice.join(T, left, right)

def Slice.thaw_freeze(-T: Data, s: Slice<T>) -> {s == Slice.thaw(T, Slice.freeze(T, s)) : Slice<T>}:
  Tensor.thaw_freeze(T, 1n, s)

def Slice.freeze_thaw(-T: Data, -f: FrozenSlice<T>) -> {f == Slice.freeze(T, Slice.thaw(T, f)) : FrozenSlice<T>}:
  {==}

# What holds of every thawed slice holds of s. A proof may use a slice once, but a frozen one as often as it likes.
def Slice.as_thawed(-T: Data, -P: Slice<T> -> Type, s: Slice<T>, proof: @f: FrozenSlice<T> -> P(Slice.thaw(T, f)))
  -> P(s):
  Tensor.as_thawed(T, 1n, P, s, proof)

def $Slice.by_lines(-T: Data, -P: Slice<T> -> Slice<T> -> Type, left: Slice<T>, right: Slice<T>,
  proof: @xs: $Line<T> -> @ys: $Line<T> -> P($Slice.of(T, xs), $Slice.of(T, ys))) -> P(left, right):
  $Slice.by_line(T, s => P(s, right), left, xs => $Slice.by_line(T, P($Slice.of(T, xs)), right, proof(xs)))

def Slice.length_join(-T: Data, left: Slice<T>, right: Slice<T>)
  -> {Nat.add(Slice.length(T, left), Slice.length(T, right)) == Slice.length(T, Slice.join(T, left, right)) : Nat}:
  $Slice.by_lines(T,
    l => r => {Nat.add(Slice.length(T, l), Slice.length(T, r)) == Slice.length(T, Slice.join(T, l, r)) : Nat},
    left, right, xs => ys => $Line.extent_append(T, xs, ys))

def Slice.size_join(-T: Data, left: Slice<T>, right: Slice<T>)
  -> {U32.add(Slice.size_of(T, left), Slice.size_of(T, right)) == Slice.size_of(T, Slice.join(T, left, right)) : U32}:
  match left right:
    case $Tensor{f} $Tensor{g}:
      %$U32.from_nat_add(Slice.length(T, $Tensor{f}), Slice.length(T, $Tensor{g})) :
        {_ == Slice.size_of(T, Slice.join(T, left, right)) : U32};
      %Slice.length_join(T, left, right) :
        {U32.from_nat(Nat.add(Slice.length(T, left), Slice.length(T, right))) == U32.from_nat(_) : U32};
      {==}

def Slice.to_list_join(-T: Data, left: Slice<T>, right: Slice<T>)
  -> {List.append(&2, T, Slice.to_list(T, left), Slice.to_list(T, right))
    == Slice.to_list(T, Slice.join(T, left, right)) : List<&2, T>}:
  $Slice.by_lines(T,
    l => r => {List.append(&2, T, Slice.to_list(T, l), Slice.to_list(T, r))
      == Slice.to_list(T, Slice.join(T, l, r)) : List<&2, T>},
    left, right, xs => ys => $Line.list_append(T, xs, ys))

def $Slice.both(-T: Data, parts: $Line<T> & $Line<T>) -> Slice<T> & Slice<T>:
  $Tensor.both(T, 1n, 0n, {==}, 0n, $Cells.both(T, 0n, Unit{}, parts))

def $Nat.IsPositive(n: Nat) -> Data:
  {Nat.is_lt(0n, n) == True{} : Bool}

def Slice.split_join(-T: Data, left: Slice<T>, right: Slice<T>, -at: U32,
  seam: {Slice.length(T, left) == U32.to_nat(at) : Nat},
  left_has_cells: {Nat.is_lt(0n, Slice.length(T, left)) == True{} : Bool},
  right_has_cells: {Nat.is_lt(0n, Slice.length(T, right)) == True{} : Bool})
  -> {(left, right) == Slice.split_at(T, Slice.join(T, left, right), at) : Slice<T> & Slice<T>}:
  -Claim : Slice<T> -> Slice<T> -> Type = l => r =>
    {Slice.length(T, l) == U32.to_nat(at) : Nat} -> $Nat.IsPositive(Slice.length(T, l))
      -> $Nat.IsPositive(Slice.length(T, r)) -> {(l, r) == Slice.split_at(T, Slice.join(T, l, r), at) : Slice<T> & Slice<T>}
  $Slice.by_lines(T, Claim, left, right, xs => ys => e => p => q =>
    %$Line.split_append(T, xs, ys, U32.to_nat(at), e, p, q) :
      {($Slice.of(T, xs), $Slice.of(T, ys)) == $Slice.both(T, _) : Slice<T> & Slice<T>};
    {==})(seam, left_has_cells, right_has_cells)

def $Slice.rejoins(-T: Data, -line: $Line<T>, parts: $Line<T> & $Line<T>, e: $Line.Rejoins(T, line, parts))
  -> {$Slice.of(T, line) == Slice.rejoin(T, $Slice.both(T, parts)) : Slice<T>}:
  (_, _) = parts
  %e : {$Slice.of(T, line) == $Slice.of(T, _) : Slice<T>};
  {==}

def Slice.join_split(-T: Data, s: Slice<T>, +at: U32, inside: {U32.is_inside(at, Slice.length(T, s)) == True{} : Bool})
  -> {s == Slice.rejoin(T, Slice.split_at(T, s, at)) : Slice<T>}:
  -Claim : Slice<T> -> Type = any =>
    {U32.is_inside(at, Slice.length(T, any)) == True{} : Bool}
      -> {any == Slice.rejoin(T, Slice.split_at(T, any, at)) : Slice<T>}
  $Slice.by_line(T, Claim, s, +line => e =>
    $Slice.rejoins(T, line, $Line.split(T, line, U32.to_nat(at)), $Line.append_split(T, line, U32.to_nat(at), e)))(inside)

def Slice.get_new(-T: Data, length: U32, -v: T, i: U32, allowed: {Slice.is_length(length) == True{} : Bool})
  -> {(Slice.new(T, length, v), v) == Slice.get(T, Slice.new(T, length, v), i) : Slice<T> & T}:
  +extent = U32.to_nat(length)
  %$Row.read_replicate(T, $Nat.before(extent), v, $Nat.wrap(extent, U32.to_nat(i))) :
    {(Slice.new(T, length, v), v) == (Slice.new(T, length, v), _) : Slice<T> & T};
  {==}

def Slice.length_new(-T: Data, +length: U32, -v: T, allowed: {Slice.is_length(length) == True{} : Bool})
  -> {U32.to_nat(length) == Slice.length(T, Slice.new(T, length, v)) : Nat}:
  {==}

# A read changes nothing.
def Slice.get_at(-T: Data, s: Slice<T>, -i: U32) -> {(s, Slice.at(T, s, i)) == Slice.get(T, s, i) : Slice<T> & T}:
  Tensor.get_at(T, 1n, s, [i])

def Slice.length_set(-T: Data, s: Slice<T>, -i: U32, -v: T)
  -> {Slice.length(T, s) == Slice.length(T, Slice.set(T, s, i, v)) : Nat}:
  Tensor.length_set(T, 1n, s, [i], v, 0n)

def Slice.get_set(-T: Data, s: Slice<T>, i: U32, -v: T)
  -> {(Slice.set(T, s, i, v), v) == Slice.get(T, Slice.set(T, s, i, v), i) : Slice<T> & T}:
  Tensor.get_set(T, 1n, s, [i], v)

def Slice.get_set_other(-T: Data, s: Slice<T>, +i: U32, +j: U32, -v: T,
  differ: {Nat.is_ne(Slice.wrap(Slice.length(T, s), i), Slice.wrap(Slice.length(T, s), j)) == True{} : Bool})
  -> {(Slice.set(T, s, i, v), Slice.at(T, s, j)) == Slice.get(T, Slice.set(T, s, i, v), j) : Slice<T> & T}:
  $Tensor{$Frozen{inner, _, $Cells{shape, $Line{extent, _}}}} = s
  -rest = $Nats.differ($Shape.to_list(inner, shape), [], [])
  Tensor.get_set_other(T, 1n, s, [i], [j], v,
    %Equal.sym(Bool, Nat.is_ne(Slice.wrap(extent, i), Slice.wrap(extent, j)), True{}, differ) :
      {Bool.or(_, rest) == True{} : Bool};
    {==})
