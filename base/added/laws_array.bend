# Proved laws of arrays: their shapes, halves and lists. The simpler side of each is on the left, ready for `%`.

# What `Array.size` and `Array.get` answer, for use in statements.
def Array.size_of(-T: Type, a: Array<T>) -> U32:
  Pair.snd(Array<T>, U32, Array.size(T, a))

def Array.at(-T: Data, a: Array<T>, i: U32) -> T:
  Pair.snd(Array<T>, T, Array.get(T, a, i))

# Whether the array can be halved d times over.
def Array.is_deep(-T: Type, +d: Nat, a: Array<T>) -> Bool:
  match d a:
    case 0n _: True{}
    case 1n+p ALeaf{_}: False{}
    case 1n+p ANode{xs, ys}: Array.is_deep(T, p, xs) && Array.is_deep(T, p, ys)

# Whether every cell lies at depth d. Each array of a run is full, but the model also has lopsided trees.
def Array.is_full(-T: Type, +d: Nat, a: Array<T>) -> Bool:
  match d a:
    case 0n ALeaf{_}: True{}
    case 1n+p ANode{xs, ys}: Array.is_full(T, p, xs) && Array.is_full(T, p, ys)
    case _ _: False{}

def Array.rejoin(-T: Type, parts: Array<T> & Array<T>) -> Array<T>:
  (xs, ys) = parts
  Array.node(T, xs, ys)

def Array.halves_node(-T: Type, -xs: Array<T>, -ys: Array<T>)
  -> {(xs, ys) == Array.halves(T, Array.node(T, xs, ys)) : Array<T> & Array<T>}:
  {==}

def Array.node_halves(-T: Type, a: Array<T>, deep: {Array.is_deep(T, 1n, a) == True{} : Bool})
  -> {a == Array.rejoin(T, Array.halves(T, a)) : Array<T>}:
  match a:
    case ALeaf{x}: Bool.absurd({a == Array.rejoin(T, Array.halves(T, a)) : Array<T>}, deep)
    case ANode{xs, ys}: {==}

def $Array.size_doubles(-T: Type, -ys: Array<T>, sized: Array<T> & U32)
  -> {U32.add(Pair.snd(Array<T>, U32, sized), Pair.snd(Array<T>, U32, sized))
    == Pair.snd(Array<T>, U32, Array.size.node(T, ys, sized)) : U32}:
  (_, n) = sized
  $U32.add_self(n)

def Array.size_node(-T: Type, xs: Array<T>, -ys: Array<T>, same: {Array.size_of(T, xs) == Array.size_of(T, ys) : U32})
  -> {U32.add(Array.size_of(T, xs), Array.size_of(T, ys)) == Array.size_of(T, Array.node(T, xs, ys)) : U32}:
  %same : {U32.add(Array.size_of(T, xs), _) == Array.size_of(T, Array.node(T, xs, ys)) : U32};
  $Array.size_doubles(T, ys, Array.size(T, xs))

def $Array.list_onto(-T: Type, a: Array<T>, -front: List<T>, -back: List<T>)
  -> {List.append(&1, T, Array.to_list.go(~T, a, front), back)
    == Array.to_list.go(~T, a, List.append(&1, T, front, back)) : List<T>}:
  match a:
    case ALeaf{x}: {==}
    case ANode{xs, ys}:
      %$Array.list_onto(T, ys, front, back) :
        {List.append(&1, T, Array.to_list.go(~T, a, front), back) == Array.to_list.go(~T, xs, _) : List<T>};
      $Array.list_onto(T, xs, Array.to_list.go(~T, ys, front), back)

def Array.to_list_node(-T: Type, xs: Array<T>, -ys: Array<T>)
  -> {List.append(&1, T, Array.to_list(~T, xs), Array.to_list(~T, ys))
    == Array.to_list(~T, Array.node(T, xs, ys)) : List<T>}:
  $Array.list_onto(T, xs, [], Array.to_list(~T, ys))

def Array.thaw_freeze(-T: Data, a: Array<T>) -> {a == Array.thaw(T, Array.freeze(T, a)) : Array<T>}:
  match a:
    case ALeaf{x}: {==}
    case ANode{xs, ys}:
      %Array.thaw_freeze(T, xs) : {a == ANode{_, Array.thaw(T, Array.freeze(T, ys))} : Array<T>};
      %Array.thaw_freeze(T, ys) : {a == ANode{xs, _} : Array<T>};
      {==}

def Array.freeze_thaw(-T: Data, f: Frozen<T>) -> {f == Array.freeze(T, Array.thaw(T, f)) : Frozen<T>}:
  match f:
    case FLeaf{x}: {==}
    case FNode{xs, ys}:
      %Array.freeze_thaw(T, xs) : {f == FNode{_, Array.freeze(T, Array.thaw(T, ys))} : Frozen<T>};
      %Array.freeze_thaw(T, ys) : {f == FNode{xs, _} : Frozen<T>};
      {==}

# What holds of every thawed array holds of `a`. A proof may use an array once, but a frozen one as often as it likes.
def Array.as_thawed(-T: Data, -P: Array<T> -> Type, a: Array<T>, proof: @f: Frozen<T> -> P(Array.thaw(T, f))) -> P(a):
  match a:
    case ALeaf{x}: proof(FLeaf{x})
    case ANode{xs, ys}:
      Array.as_thawed(T, left => P(ANode{left, ys}), xs, f =>
        Array.as_thawed(T, right => P(ANode{Array.thaw(T, f), right}), ys, g => proof(FNode{f, g})))

def $run.Array.as_thawed(-T: Data, -P: Array<T> -> Type, a: Array<T>, proof: @f: Frozen<T> -> P(Array.thaw(T, f)))
  -> P(Array.thaw(T, Array.freeze(T, a))):
  proof(Array.freeze(T, a))

def Array.full_new(-T: Data, +d: Nat, -v: T) -> {Array.is_full(T, d, Array.new(T, d, v)) == True{} : Bool}:
  match d:
    case 0n: {==}
    case 1n+p:
      +half = Array.full_new(T, p, v)
      %Equal.sym(Bool, Array.is_full(T, p, Array.new(T, p, v)), True{}, half) : {_ && _ == True{} : Bool};
      {==}

def Array.size_new(-T: Data, d: Nat, -v: T)
  -> {(Array.new(T, d, v), U32.shln(1, d)) == Array.size(T, Array.new(T, d, v)) : Array<T> & U32}:
  match d:
    case 0n: {==}
    case 1n+p:
      %Array.size_new(T, p, v) :
        {(Array.new(T, d, v), U32.shln(1, d)) == Array.size.node(T, Array.new(T, p, v), _) : Array<T> & U32};
      {==}

def $Array.descend_new(-T: Data, d: Nat, -v: T, n: U32, +i: U32, is_low: Bool)
  -> {(Array.new(T, d, v), v) == Array.get.go(T, Array.new(T, d, v), n, i, is_low) : Array<T> & T}:
  match d is_low:
    case 0n _: {==}
    case 1n+p True{}:
      +half = U32.shr(n)
      %$Array.descend_new(T, p, v, half, i, $Array.is_low(i, half)) :
        {(Array.new(T, d, v), v) == Array.swap.lo(T, Array.new(T, p, v), _) : Array<T> & T};
      {==}
    case 1n+p False{}:
      +half = U32.shr(n)
      +j = U32.sub(i, half)
      %$Array.descend_new(T, p, v, half, j, $Array.is_low(j, half)) :
        {(Array.new(T, d, v), v) == Array.swap.hi(T, Array.new(T, p, v), _) : Array<T> & T};
      {==}

def Array.get_new(-T: Data, +d: Nat, -v: T, i: U32)
  -> {(Array.new(T, d, v), v) == Array.get(T, Array.new(T, d, v), i) : Array<T> & T}:
  +n = U32.shln(1, d)
  +j = U32.and(i, U32.sub(n, 1))
  %Array.size_new(T, d, v) : {(Array.new(T, d, v), v) == Array.get.at(T, i, _) : Array<T> & T};
  $Array.descend_new(T, d, v, n, j, $Array.is_low(j, n))
