# Maps and sets with string keys, which come out in ascending order.
#
# A key is read as bits: for each character a 1 and then its 32 bits from the top down, and after the last, zeros for
# ever. A node holds the first position at which its keys disagree; those with a 0 there are in `lo`.

def $Map.is_high(key: String, +pos: Nat) -> Bool:
  match key:
    case SNil{}: False{}
    case SCon{Chr{code}, rest}:
      if Nat.is_gt(pos, 32n):
        $Map.is_high(rest, Nat.sub(pos, 33n))
      else:
        Nat.is_eq(pos, 0n) || Bool.not(U32.is_even(U32.shrn(code, Nat.sub(32n, pos))))

# The key back, and its bit at `pos`.
def Map.bit(key: String, pos: Nat) -> String & Bool:
  +k = key
  (k, $Map.is_high(k, pos))

def $Map.diff.from(a: String, b: String, pos: Nat) -> Nat:
  match a b:
    case SCon{Chr{x}, s} SCon{Chr{y}, t}:
      +differing = U32.xor(x, y)
      if U32.is_zero(differing):
        $Map.diff.from(s, t, Nat.add(33n, pos))
      else:
        Nat.add(Nat.sub(32n, U32.log2(differing)), pos)
    case _ _: pos

# The first position at which two keys differ. For equal keys, 33 times their length.
def Map.diff(a: String, b: String) -> Nat:
  match a b:
    case SCon{Chr{x}, s} SCon{Chr{y}, t}:
      +differing = U32.xor(x, y)
      if U32.is_zero(differing):
        Nat.add(33n, Map.diff(s, t))
      else:
        Nat.sub(32n, U32.log2(differing))
    case _ _: 0n

def $run.Map.diff(a: String, b: String) -> Nat:
  $Map.diff.from(a, b, 0n)

# Puts the map of r0 back as the lower side of a node.
def Map.lo(a, -V: Kind(a), -R: Type, p2: Nat, hi: Map<a, V>, r0: Map<a, V> & R) -> Map<a, V> & R:
  (lo, r) = r0
  (MNode{p2, lo, hi}, r)

# Puts the map of r0 back as the upper side of a node.
def Map.hi(a, -V: Kind(a), -R: Type, p2: Nat, lo: Map<a, V>, r0: Map<a, V> & R) -> Map<a, V> & R:
  (hi, r) = r0
  (MNode{p2, lo, hi}, r)

def $Map.nearest(a, -V: Kind(a), m: Map<a, V>, +key: String) -> Map<a, V> & Maybe<&2, String>:
  match m:
    case MTip{}: (MTip{}, None{})
    case MLeaf{+k, v}: (MLeaf{k, v}, Some{k})
    case MNode{+pos, lo, hi}:
      if $Map.is_high(key, pos):
        Map.hi(a, V, Maybe<&2, String>, pos, lo, $Map.nearest(a, V, hi, key))
      else:
        Map.lo(a, V, Maybe<&2, String>, pos, hi, $Map.nearest(a, V, lo, key))

# The map and the key back, and the key of the leaf that the key's bits lead to.
def Map.seek(a, -V: Kind(a), m: Map<a, V>, key: String) -> Map<a, V> & String & Maybe<&2, String>:
  +k = key
  (same, nearest) = $Map.nearest(a, V, m, k)
  (same, k, nearest)

# Not an insert: overwrites the value of the leaf that the key's bits lead to, whatever that leaf's key.
def Map.put(a, -V: Kind(a), m: Map<a, V>, key: String, x: V) -> Map<a, V>:
  match m:
    case MTip{}: MLeaf{key, x}
    case MLeaf{k, _}: MLeaf{k, x}
    case MNode{+pos, lo, hi}:
      +k = key
      if $Map.is_high(k, pos):
        MNode{pos, lo, Map.put(a, V, hi, k, x)}
      else:
        MNode{pos, Map.put(a, V, lo, k, x), hi}

# `Map.put` at a node, given the answer of `Map.bit` there.
def Map.put.go(a, -V: Kind(a), m: Map<a, V>, x: V, r: String & Bool) -> Map<a, V>:
  (key, is_high) = r
  match m is_high:
    case MTip{} _: MLeaf{key, x}
    case MLeaf{k, _} _: MLeaf{k, x}
    case MNode{pos, lo, hi} False{}: MNode{pos, Map.put(a, V, lo, key, x), hi}
    case MNode{pos, lo, hi} True{}: MNode{pos, lo, Map.put(a, V, hi, key, x)}

def $Map.branch(a, -V: Kind(a), m: Map<a, V>, +key: String, x: V, +p: Nat) -> Map<a, V>:
  if $Map.is_high(key, p):
    MNode{p, m, MLeaf{key, x}}
  else:
    MNode{p, MLeaf{key, x}, m}

# Adds an absent key that first differs at p from the key of the leaf that its bits lead to.
def Map.ins(a, -V: Kind(a), m: Map<a, V>, key: String, x: V, +p: Nat) -> Map<a, V>:
  match m:
    case MTip{}: MLeaf{key, x}
    case MLeaf{k, v}: $Map.branch(a, V, MLeaf{k, v}, key, x, p)
    case MNode{+pos, lo, hi}:
      +k = key
      if Nat.is_lt(p, pos):
        $Map.branch(a, V, MNode{pos, lo, hi}, k, x, p)
      elif $Map.is_high(k, pos):
        MNode{pos, lo, Map.ins(a, V, hi, k, x, p)}
      else:
        MNode{pos, Map.ins(a, V, lo, k, x, p), hi}

def Map.new(a, -V: Kind(a)) -> Map<a, V>:
  MTip{}

# Inserts or replaces.
def Map.set(a, -V: Kind(a), m: Map<a, V>, key: String, x: V) -> Map<a, V>:
  +k = key
  match $Map.nearest(a, V, m, k):
    case (_, None{}): MLeaf{k, x}
    case (same, Some{+nearest}):
      if String.eq(nearest, k):
        Map.put(a, V, same, k, x)
      else:
        Map.ins(a, V, same, k, x, Map.diff(nearest, k))

# Replaces the key's value, or else gives the value back with the nearest key.
def $Map.replace(a, -V: Kind(a), m: Map<a, V>, +key: String, x: V)
  -> Map<a, V> & Maybe<(V & Maybe<&2, String>)>:
  match m:
    case MTip{}: (MTip{}, Some{(x, None{})})
    case MLeaf{+k, v}:
      if String.eq(k, key):
        (MLeaf{k, x}, None{})
      else:
        (MLeaf{k, v}, Some{(x, Some{k})})
    case MNode{+pos, lo, hi}:
      if $Map.is_high(key, pos):
        Map.hi(a, V, Maybe<(V & Maybe<&2, String>)>, pos, lo, $Map.replace(a, V, hi, key, x))
      else:
        Map.lo(a, V, Maybe<(V & Maybe<&2, String>)>, pos, hi, $Map.replace(a, V, lo, key, x))

def $run.Map.set(a, -V: Kind(a), m: Map<a, V>, key: String, x: V) -> Map<a, V>:
  +k = key
  match $Map.replace(a, V, m, k, x):
    case (changed, None{}): changed
    case (_, Some{(y, None{})}): MLeaf{k, y}
    case (same, Some{(y, Some{nearest})}): Map.ins(a, V, same, k, y, Map.diff(nearest, k))

def $Map.lookup(-V: Data, m: Map<&2, V>, +key: String, default: V) -> V:
  match m:
    case MTip{}: default
    case MLeaf{k, v}: Bool.pick(V, String.eq(k, key), v, default)
    case MNode{pos, lo, hi}:
      if $Map.is_high(key, pos):
        $Map.lookup(V, hi, key, default)
      else:
        $Map.lookup(V, lo, key, default)

# The map back, and the key's value or the default d.
def Map.get(-V: Data, d: V, m: Map<&2, V>, key: String) -> Map<&2, V> & V:
  +same = m
  (same, $Map.lookup(V, same, key, d))

# The map back, and whether the key is in it.
def Map.has(a, -V: Kind(a), m: Map<a, V>, key: String) -> Map<a, V> & Bool:
  +k = key
  match $Map.nearest(a, V, m, k):
    case (same, None{}): (same, False{})
    case (same, Some{nearest}): (same, String.eq(nearest, k))

# A node, unless one side is empty.
def $Map.node(a, -V: Kind(a), pos: Nat, lo: Map<a, V>, hi: Map<a, V>) -> Map<a, V>:
  match lo:
    case MTip{}: hi
    case lower:
      match hi:
        case MTip{}: lower
        case upper: MNode{pos, lower, upper}

# Removes the key and gives its value.
def Map.pop(a, -V: Kind(a), m: Map<a, V>, key: String) -> Map<a, V> & Maybe<a, V>:
  match m:
    case MTip{}: (MTip{}, None{})
    case MLeaf{+k, v}:
      if String.eq(k, key):
        (MTip{}, Some{v})
      else:
        (MLeaf{k, v}, None{})
    case MNode{+pos, lo, hi}:
      +k = key
      if $Map.is_high(k, pos):
        (rest, value) = Map.pop(a, V, hi, k)
        ($Map.node(a, V, pos, lo, rest), value)
      else:
        (rest, value) = Map.pop(a, V, lo, k)
        ($Map.node(a, V, pos, rest, hi), value)

# Removes the key, if it is there.
def Map.del(a, -V: Kind(a), m: Map<a, V>, key: String) -> Map<a, V>:
  Pair.fst(Map<a, V>, Maybe<a, V>, Map.pop(a, V, m, key))

def Map.size(a, -V: Kind(a), m: Map<a, V>) -> Nat:
  match m:
    case MTip{}: 0n
    case MLeaf{_, _}: 1n
    case MNode{_, lo, hi}: Nat.add(Map.size(a, V, lo), Map.size(a, V, hi))

def $Map.keys.onto(a, -V: Kind(a), m: Map<a, V>, later: List<&2, String>) -> List<&2, String>:
  match m:
    case MTip{}: later
    case MLeaf{k, _}: k <> later
    case MNode{_, lo, hi}: $Map.keys.onto(a, V, lo, $Map.keys.onto(a, V, hi, later))

def Map.keys(a, -V: Kind(a), m: Map<a, V>) -> List<&2, String>:
  $Map.keys.onto(a, V, m, [])

def $Map.values.onto(a, -V: Kind(a), m: Map<a, V>, later: List<a, V>) -> List<a, V>:
  match m:
    case MTip{}: later
    case MLeaf{_, v}: v <> later
    case MNode{_, lo, hi}: $Map.values.onto(a, V, lo, $Map.values.onto(a, V, hi, later))

def Map.values(a, -V: Kind(a), m: Map<a, V>) -> List<a, V>:
  $Map.values.onto(a, V, m, [])

def $Map.entries.onto(a, -V: Kind(a), m: Map<a, V>, later: List<a, Sigma<&2, a, String, _ => V>>)
  -> List<a, Sigma<&2, a, String, _ => V>>:
  match m:
    case MTip{}: later
    case MLeaf{k, v}: (k, v) <> later
    case MNode{_, lo, hi}: $Map.entries.onto(a, V, lo, $Map.entries.onto(a, V, hi, later))

def Map.to_list(a, -V: Kind(a), m: Map<a, V>) -> List<a, Sigma<&2, a, String, _ => V>>:
  $Map.entries.onto(a, V, m, [])

def $Map.set_all(a, -V: Kind(a), kvs: List<a, Sigma<&2, a, String, _ => V>>, m: Map<a, V>) -> Map<a, V>:
  match kvs:
    case Nil{}: m
    case (k, v) <> rest: $Map.set_all(a, V, rest, Map.set(a, V, m, k, v))

# The last entry for a key wins.
def Map.from_list(a, -V: Kind(a), kvs: List<a, Sigma<&2, a, String, _ => V>>) -> Map<a, V>:
  $Map.set_all(a, V, kvs, MTip{})

# `n` wins a key that both have.
def Map.union(a, -V: Kind(a), m: Map<a, V>, n: Map<a, V>) -> Map<a, V>:
  $Map.set_all(a, V, Map.to_list(a, V, n), m)

def Set.new() -> Set():
  Map.new(&2, Unit)

def Set.add(s: Set(), key: String) -> Set():
  Map.set(&2, Unit, s, key, Unit{})

# The set back, and whether the key is in it.
def Set.has(s: Set(), key: String) -> Set() & Bool:
  Map.has(&2, Unit, s, key)

def Set.del(s: Set(), key: String) -> Set():
  Map.del(&2, Unit, s, key)

def Set.size(s: Set()) -> Nat:
  Map.size(&2, Unit, s)

def Set.to_list(s: Set()) -> List<&2, String>:
  Map.keys(&2, Unit, s)

def $Set.add_all(keys: List<&2, String>, s: Set()) -> Set():
  match keys:
    case Nil{}: s
    case key <> rest: $Set.add_all(rest, Set.add(s, key))

def Set.from_list(keys: List<&2, String>) -> Set():
  $Set.add_all(keys, Set.new())
