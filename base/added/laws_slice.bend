# Proved laws of slices. The simpler side of each is on the left, ready for `%`.

# What `Slice.size` and `Slice.get` answer, for use in statements.
def Slice.size_of(-T: Data, s: Slice<T>) -> U32:
  Pair.snd(Slice<T>, U32, Slice.size(T, s))

def Slice.at(-T: Data, s: Slice<T>, i: U32) -> T:
  Pair.snd(Slice<T>, T, Slice.get(T, s, i))

# The size as a Nat, which does not wrap.
def Slice.length(-T: Data, s: Slice<T>) -> Nat:
  $FrozenSlice.length(T, Slice.freeze(T, s))

def $run.Slice.length(-T: Data, s: Slice<T>) -> Nat:
  U32.to_nat(Slice.size_of(T, s))

# Whether it is at most 2^31, as `Slice.new` needs.
def Slice.is_length(length: U32) -> Bool:
  U32.is_le(length, 2147483648)

# The cell that i names in the model of a slice of this length.
def Slice.wrap(length: Nat, i: U32) -> Nat:
  match length:
    case 0n: 0n
    case 1n+last: $Cells.wrap(last, i)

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
    case $Slice{$NoCells{_}} $Slice{_}: {==}
    case $Slice{$HasCells{$Cells{a, _}}} $Slice{$NoCells{_}}: %$Nat.add_zero(a) : {1n+_ == 1n+a : Nat}; {==}
    case $Slice{$HasCells{$Cells{a, _}}} $Slice{$HasCells{$Cells{b, _}}}:
      %$Nat.add_succ(a, b) : {1n+_ == 2n+Nat.add(a, b) : Nat}; {==}

def Slice.size_join(-T: Data, left: Slice<T>, right: Slice<T>)
  -> {U32.add(Slice.size_of(T, left), Slice.size_of(T, right)) == Slice.size_of(T, Slice.join(T, left, right)) : U32}:
  match left right:
    case $Slice{f} $Slice{g}:
      %$U32.from_nat_add($FrozenSlice.length(T, f), $FrozenSlice.length(T, g)) :
        {_ == Slice.size_of(T, Slice.join(T, left, right)) : U32};
      %Slice.length_join(T, left, right) :
        {U32.from_nat(Nat.add($FrozenSlice.length(T, f), $FrozenSlice.length(T, g))) == U32.from_nat(_) : U32};
      {==}

def $List.append_nil(-T: Data, xs: List<&2, T>) -> {xs == List.append(&2, T, xs, []) : List<&2, T>}:
  match xs:
    case []: {==}
    case x <> rest: %$List.append_nil(T, rest) : {xs == x <> _ : List<&2, T>}; {==}

def Slice.to_list_join(-T: Data, left: Slice<T>, right: Slice<T>)
  -> {List.append(&2, T, Slice.to_list(T, left), Slice.to_list(T, right))
    == Slice.to_list(T, Slice.join(T, left, right)) : List<&2, T>}:
  match left right:
    case $Slice{$NoCells{_}} $Slice{_}: {==}
    case $Slice{$HasCells{$Cells{a, xs}}} $Slice{$NoCells{_}}:
      %$List.append_nil(T, $Row.to_list(T, a, xs)) : {_ == $Row.to_list(T, a, xs) : List<&2, T>}; {==}
    case $Slice{$HasCells{$Cells{a, xs}}} $Slice{$HasCells{$Cells{b, ys}}}: $Row.list_append(T, a, b, xs, ys)

def $Nat.below_sum(a: Nat, -b: Nat) -> {True{} == Nat.is_lt(a, 1n+Nat.add(a, b)) : Bool}:
  match a:
    case 0n: {==}
    case 1n+p: $Nat.below_sum(p, b)

def Slice.split_join(-T: Data, left: Slice<T>, right: Slice<T>, -at: U32,
  seam: {Slice.length(T, left) == U32.to_nat(at) : Nat},
  left_has_cells: {Nat.is_lt(0n, Slice.length(T, left)) == True{} : Bool},
  right_has_cells: {Nat.is_lt(0n, Slice.length(T, right)) == True{} : Bool})
  -> {(left, right) == Slice.split_at(T, Slice.join(T, left, right), at) : Slice<T> & Slice<T>}:
  -Parts = Slice<T> & Slice<T>
  match left right:
    case $Slice{$NoCells{_}} _:
      Bool.absurd({(left, right) == Slice.split_at(T, Slice.join(T, left, right), at) : Parts}, left_has_cells)
    case $Slice{$HasCells{_}} $Slice{$NoCells{_}}:
      Bool.absurd({(left, right) == Slice.split_at(T, Slice.join(T, left, right), at) : Parts}, right_has_cells)
    case $Slice{$HasCells{$Cells{a, xs}}} $Slice{$HasCells{$Cells{b, ys}}}:
      -whole = $Cells.append(T, $Cells{a, xs}, $Cells{b, ys})
      %seam : {(left, right) == $Slice.split(T, whole, _, $Nat.is_inside(_, $Cells.length(T, whole))) : Parts};
      %$Nat.below_sum(a, b) : {(left, right) == $Slice.split(T, whole, 1n+a, _) : Parts};
      %$Cells.split_append(T, $Cells{a, xs}, $Cells{b, ys}, 1n+a, {==}) : {(left, right) == $Slice.both(T, _) : Parts};
      {==}

def $Slice.rejoins(-T: Data, -f: $Filled<T>, parts: $Filled<T> & $Filled<T>, e: $Cells.Rejoins(T, f, parts))
  -> {$Slice{$HasCells{f}} == Slice.rejoin(T, $Slice.both(T, parts)) : Slice<T>}:
  (_, _) = parts
  %e : {$Slice{$HasCells{f}} == $Slice{$HasCells{_}} : Slice<T>};
  {==}

def $Nat.nothing_inside(at: Nat, -A: Type, inside: {$Nat.is_inside(at, 0n) == True{} : Bool}) -> A:
  match at:
    case 0n: Bool.absurd(A, inside)
    case 1n+_: Bool.absurd(A, inside)

def Slice.join_split(-T: Data, s: Slice<T>, +at: U32, inside: {U32.is_inside(at, Slice.length(T, s)) == True{} : Bool})
  -> {s == Slice.rejoin(T, Slice.split_at(T, s, at)) : Slice<T>}:
  +cut = U32.to_nat(at)
  match s:
    case $Slice{$NoCells{_}}: $Nat.nothing_inside(cut, {s == Slice.rejoin(T, Slice.split_at(T, s, at)) : Slice<T>}, inside)
    case $Slice{$HasCells{f}}:
      +holds = inside
      %Equal.sym(Bool, $Nat.is_inside(cut, $Cells.length(T, f)), True{}, holds) :
        {s == Slice.rejoin(T, $Slice.split(T, f, cut, _)) : Slice<T>};
      $Slice.rejoins(T, f, $Cells.split(T, f, cut), $Cells.append_split(T, f, cut, holds))

def $Slice.get_replicate(-T: Data, fits: Bool, +length: Nat, -v: T, i: U32, allowed: {fits == True{} : Bool})
  -> {($Slice.replicate(T, fits, length, v), v) == Slice.get(T, $Slice.replicate(T, fits, length, v), i) : Slice<T> & T}:
  match fits length:
    case False{} _:
      -s = $Slice.too_long(T, v)
      Bool.absurd({(s, v) == Slice.get(T, s, i) : Slice<T> & T}, allowed)
    case True{} 0n: {==}
    case True{} 1n+last:
      -s = $Slice.replicate(T, True{}, length, v)
      %$Row.read_replicate(T, last, v, $Cells.wrap(last, i)) : {(s, v) == (s, _) : Slice<T> & T}; {==}

def Slice.get_new(-T: Data, length: U32, -v: T, i: U32, allowed: {Slice.is_length(length) == True{} : Bool})
  -> {(Slice.new(T, length, v), v) == Slice.get(T, Slice.new(T, length, v), i) : Slice<T> & T}:
  +n = length
  $Slice.get_replicate(T, Slice.is_length(n), U32.to_nat(n), v, i, allowed)

def $Slice.length_replicate(-T: Data, fits: Bool, length: Nat, -v: T, allowed: {fits == True{} : Bool})
  -> {length == Slice.length(T, $Slice.replicate(T, fits, length, v)) : Nat}:
  match fits length:
    case False{} _: Bool.absurd({length == Slice.length(T, $Slice.too_long(T, v)) : Nat}, allowed)
    case True{} 0n: {==}
    case True{} 1n+last: {==}

def Slice.length_new(-T: Data, +length: U32, -v: T, allowed: {Slice.is_length(length) == True{} : Bool})
  -> {U32.to_nat(length) == Slice.length(T, Slice.new(T, length, v)) : Nat}:
  $Slice.length_replicate(T, Slice.is_length(length), U32.to_nat(length), v, allowed)

# A read changes nothing.
def Slice.get_at(-T: Data, s: Slice<T>, -i: U32) -> {(s, Slice.at(T, s, i)) == Slice.get(T, s, i) : Slice<T> & T}:
  $Slice{_} = s
  {==}

def Slice.length_set(-T: Data, s: Slice<T>, -i: U32, -v: T)
  -> {Slice.length(T, s) == Slice.length(T, Slice.set(T, s, i, v)) : Nat}:
  match s:
    case $Slice{$NoCells{_}}: {==}
    case $Slice{$HasCells{$Cells{_, _}}}: {==}

def Slice.get_set(-T: Data, s: Slice<T>, i: U32, -v: T)
  -> {(Slice.set(T, s, i, v), v) == Slice.get(T, Slice.set(T, s, i, v), i) : Slice<T> & T}:
  match s:
    case $Slice{$NoCells{_}}: {==}
    case $Slice{$HasCells{f}}:
      %$Cells.get_write(T, f, i, v) : {(Slice.set(T, s, i, v), v) == (Slice.set(T, s, i, v), _) : Slice<T> & T};
      {==}

def Slice.get_set_other(-T: Data, s: Slice<T>, +i: U32, +j: U32, -v: T,
  differ: {Nat.is_ne(Slice.wrap(Slice.length(T, s), i), Slice.wrap(Slice.length(T, s), j)) == True{} : Bool})
  -> {(Slice.set(T, s, i, v), Slice.at(T, s, j)) == Slice.get(T, Slice.set(T, s, i, v), j) : Slice<T> & T}:
  match s:
    case $Slice{$NoCells{_}}:
      Bool.absurd({(Slice.set(T, s, i, v), Slice.at(T, s, j)) == Slice.get(T, Slice.set(T, s, i, v), j) : Slice<T> & T},
        differ)
    case $Slice{$HasCells{$Cells{last, row}}}:
      %$Row.read_write_other(T, last, row, $Cells.wrap(last, i), $Cells.wrap(last, j), v,
        $Cells.wrap_fits(last, i), $Cells.wrap_fits(last, j), differ) :
        {(Slice.set(T, s, i, v), Slice.at(T, s, j)) == (Slice.set(T, s, i, v), _) : Slice<T> & T};
      {==}
