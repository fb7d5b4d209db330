# Proved laws of slices. The simpler side of each is on the left, ready for `%`.

# What `Slice.size` and `Slice.get` answer, for use in statements.
def Slice.size_of(-T: Data, s: Slice<T>) -> U32:
  Pair.snd(Slice<T>, U32, Slice.size(T, s))

def Slice.at(-T: Data, s: Slice<T>, i: U32) -> T:
  Pair.snd(Slice<T>, T, Slice.get(T, s, i))

# The size as a Nat, which does not wrap.
def Slice.length(-T: Data, s: Slice<T>) -> Nat:
  $Cells.length(T, Slice.freeze(T, s))

def $run.Slice.length(-T: Data, s: Slice<T>) -> Nat:
  U32.to_nat(Slice.size_of(T, s))

# Whether it is from 1 to 2^31, as `Slice.new` needs.
def Slice.is_length(length: U32) -> Bool:
  Nat.is_lt(0n, $Slice.bounded(length))

# The cell that i names in a slice of this length.
def Slice.wrap(length: Nat, i: U32) -> Nat:
  Nat.mod(U32.to_nat(i), length)

def Slice.rejoin(-T: Data, parts: Slice<T> & Slice<T>) -> Slice<T>:
  (left, right) = parts
  Slice.join(T, left, right)

def Slice.thaw_freeze(-T: Data, s: Slice<T>) -> {s == Slice.thaw(T, Slice.freeze(T, s)) : Slice<T>}:
  $Slice{_} = s
  {==}

def Slice.freeze_thaw(-T: Data, -f: FrozenSlice<T>) -> {f == Slice.freeze(T, Slice.thaw(T, f)) : FrozenSlice<T>}:
  {==}

# What holds of every thawed slice holds of s. A proof may use a slice once, but a frozen one as often as it likes.
def Slice.as_thawed(-T: Data, -P: Slice<T> -> Type, s: Slice<T>, proof: @f: FrozenSlice<T> -> P(Slice.thaw(T, f)))
  -> P(s):
  $Slice{f} = s
  proof(f)

def $run.Slice.as_thawed(-T: Data, -P: Slice<T> -> Type, s: Slice<T>, proof: @f: FrozenSlice<T> -> P(Slice.thaw(T, f)))
  -> P(Slice.thaw(T, Slice.freeze(T, s))):
  proof(Slice.freeze(T, s))

def Slice.length_join(-T: Data, left: Slice<T>, right: Slice<T>)
  -> {Nat.add(Slice.length(T, left), Slice.length(T, right)) == Slice.length(T, Slice.join(T, left, right)) : Nat}:
  match left right:
    case $Slice{$Cells{a, _}} $Slice{$Cells{b, _}}: %$Nat.add_succ(a, b) : {1n+_ == 2n+Nat.add(a, b) : Nat}; {==}

def Slice.size_join(-T: Data, left: Slice<T>, right: Slice<T>)
  -> {U32.add(Slice.size_of(T, left), Slice.size_of(T, right)) == Slice.size_of(T, Slice.join(T, left, right)) : U32}:
  match left right:
    case $Slice{f} $Slice{g}:
      %$U32.from_nat_add($Cells.length(T, f), $Cells.length(T, g)) :
        {_ == Slice.size_of(T, Slice.join(T, left, right)) : U32};
      %Slice.length_join(T, left, right) :
        {U32.from_nat(Nat.add($Cells.length(T, f), $Cells.length(T, g))) == U32.from_nat(_) : U32};
      {==}

def Slice.to_list_join(-T: Data, left: Slice<T>, right: Slice<T>)
  -> {List.append(&2, T, Slice.to_list(T, left), Slice.to_list(T, right))
    == Slice.to_list(T, Slice.join(T, left, right)) : List<&2, T>}:
  match left right:
    case $Slice{$Cells{a, xs}} $Slice{$Cells{b, ys}}: $Row.list_append(T, a, b, xs, ys)

def Slice.split_join(-T: Data, left: Slice<T>, right: Slice<T>, -at: U32,
  seam: {Slice.length(T, left) == U32.to_nat(at) : Nat})
  -> {(left, right) == Slice.split_at(T, Slice.join(T, left, right), at) : Slice<T> & Slice<T>}:
  match left right:
    case $Slice{f} $Slice{g}:
      %$Cells.split_append(T, f, g, U32.to_nat(at), seam) : {(left, right) == $Slice.both(T, _) : Slice<T> & Slice<T>};
      {==}

def $Slice.rejoins(-T: Data, -f: FrozenSlice<T>, parts: FrozenSlice<T> & FrozenSlice<T>, e: $Cells.Rejoins(T, f, parts))
  -> {$Slice{f} == Slice.rejoin(T, $Slice.both(T, parts)) : Slice<T>}:
  (_, _) = parts
  %e : {$Slice{f} == $Slice{_} : Slice<T>};
  {==}

def Slice.join_split(-T: Data, s: Slice<T>, +at: U32, inside: {U32.is_inside(at, Slice.length(T, s)) == True{} : Bool})
  -> {s == Slice.rejoin(T, Slice.split_at(T, s, at)) : Slice<T>}:
  $Slice{f} = s
  $Slice.rejoins(T, f, $Cells.split(T, f, U32.to_nat(at)), $Cells.append_split(T, f, U32.to_nat(at), inside))

def $Slice.get_replicate(-T: Data, +length: Nat, -v: T, i: U32, some: {Nat.is_lt(0n, length) == True{} : Bool})
  -> {($Slice.replicate(T, length, v), v) == Slice.get(T, $Slice.replicate(T, length, v), i) : Slice<T> & T}:
  -s = $Slice.replicate(T, length, v)
  match length:
    case 0n: Bool.absurd({(s, v) == Slice.get(T, s, i) : Slice<T> & T}, some)
    case 1n+last: %$Row.read_replicate(T, last, v, $Cells.wrap(last, i)) : {(s, v) == (s, _) : Slice<T> & T}; {==}

def Slice.get_new(-T: Data, length: U32, -v: T, i: U32, allowed: {Slice.is_length(length) == True{} : Bool})
  -> {(Slice.new(T, length, v), v) == Slice.get(T, Slice.new(T, length, v), i) : Slice<T> & T}:
  $Slice.get_replicate(T, $Slice.bounded(length), v, i, allowed)

def $Slice.length_replicate(-T: Data, fits: Bool, length: Nat, -v: T,
  some: {Nat.is_lt(0n, Bool.pick(Nat, fits, length, 0n)) == True{} : Bool})
  -> {length == Slice.length(T, $Slice.replicate(T, Bool.pick(Nat, fits, length, 0n), v)) : Nat}:
  -stuck = Slice.length(T, $Slice.replicate(T, 0n, v))
  match fits length:
    case False{} _: Bool.absurd({length == stuck : Nat}, some)
    case True{} 0n: Bool.absurd({0n == stuck : Nat}, some)
    case True{} 1n+last: {==}

def Slice.length_new(-T: Data, +length: U32, -v: T, allowed: {Slice.is_length(length) == True{} : Bool})
  -> {U32.to_nat(length) == Slice.length(T, Slice.new(T, length, v)) : Nat}:
  $Slice.length_replicate(T, U32.is_le(length, 2147483648), U32.to_nat(length), v, allowed)

# A read changes nothing.
def Slice.get_at(-T: Data, s: Slice<T>, -i: U32) -> {(s, Slice.at(T, s, i)) == Slice.get(T, s, i) : Slice<T> & T}:
  $Slice{_} = s
  {==}

def Slice.length_set(-T: Data, s: Slice<T>, -i: U32, -v: T)
  -> {Slice.length(T, s) == Slice.length(T, Slice.set(T, s, i, v)) : Nat}:
  $Slice{$Cells{_, _}} = s
  {==}

def Slice.get_set(-T: Data, s: Slice<T>, i: U32, -v: T)
  -> {(Slice.set(T, s, i, v), v) == Slice.get(T, Slice.set(T, s, i, v), i) : Slice<T> & T}:
  $Slice{f} = s
  %$Cells.get_write(T, f, i, v) : {(Slice.set(T, s, i, v), v) == (Slice.set(T, s, i, v), _) : Slice<T> & T};
  {==}

def Slice.get_set_other(-T: Data, s: Slice<T>, +i: U32, +j: U32, -v: T,
  differ: {Nat.is_ne(Slice.wrap(Slice.length(T, s), i), Slice.wrap(Slice.length(T, s), j)) == True{} : Bool})
  -> {(Slice.set(T, s, i, v), Slice.at(T, s, j)) == Slice.get(T, Slice.set(T, s, i, v), j) : Slice<T> & T}:
  $Slice{$Cells{last, row}} = s
  %$Row.read_write_other(T, last, row, $Cells.wrap(last, i), $Cells.wrap(last, j), v,
    $Cells.wrap_fits(last, i), $Cells.wrap_fits(last, j), differ) :
    {(Slice.set(T, s, i, v), Slice.at(T, s, j)) == (Slice.set(T, s, i, v), _) : Slice<T> & T};
  {==}
