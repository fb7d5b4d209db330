# Maps compute on closed keys, and their shape depends on the keys alone.
import Base

def map_new_1(V: Data) -> {Map.new(&2, V) == MTip{} : +Map<V>}:
  {==}

def map_from_list_1(V: Data, x: V, y: V)
  -> {Map.from_list(&2, V, [("a", x), ("b", y)]) == MNode{31n, MLeaf{"a", x}, MLeaf{"b", y}} : +Map<V>}:
  {==}

def map_from_list_2(V: Data, x: V, y: V, d: V)
  -> {Map.from_list(&2, V, [("b", d), ("a", x), ("b", y)]) == MNode{31n, MLeaf{"a", x}, MLeaf{"b", y}} : +Map<V>}:
  {==}

def map_from_list_3(V: Data, x: V, y: V)
  -> {Map.from_list(&2, V, [("ab", x), ("a", y)]) == MNode{33n, MLeaf{"a", y}, MLeaf{"ab", x}} : +Map<V>}:
  {==}

def map_del_1(V: Data, x: V, y: V)
  -> {Map.del(&2, V, MNode{31n, MLeaf{"a", x}, MLeaf{"b", y}}, "a") == MLeaf{"b", y} : +Map<V>}:
  {==}

def map_union_1(V: Data, x: V, y: V) -> {Map.union(&2, V, MLeaf{"a", x}, MLeaf{"a", y}) == MLeaf{"a", y} : +Map<V>}:
  {==}

def map_put_1(V: Data, x: V, y: V) -> {Map.put(&2, V, MLeaf{"a", x}, "b", y) == MLeaf{"a", y} : +Map<V>}:
  {==}

def map_ins_1(V: Data, x: V, y: V)
  -> {Map.ins(&2, V, MLeaf{"b", y}, "a", x, 31n) == MNode{31n, MLeaf{"a", x}, MLeaf{"b", y}} : +Map<V>}:
  {==}

def map_get_1(V: Data, x: V, d: V) -> {Map.get(V, d, MLeaf{"a", x}, "a") == (MLeaf{"a", x}, x) : +Map<V> & V}:
  {==}

def map_get_2(V: Data, x: V, d: V) -> {Map.get(V, d, MLeaf{"a", x}, "b") == (MLeaf{"a", x}, d) : +Map<V> & V}:
  {==}

def map_lo_1(V: Data, x: V, m: Map<&2, V>, lo: Map<&2, V>, p: Nat)
  -> {Map.lo(&2, V, V, p, m, (lo, x)) == (MNode{p, lo, m}, x) : +Map<V> & V}:
  {==}

def map_hi_1(V: Data, x: V, m: Map<&2, V>, lo: Map<&2, V>, p: Nat)
  -> {Map.hi(&2, V, V, p, lo, (m, x)) == (MNode{p, lo, m}, x) : +Map<V> & V}:
  {==}

def map_seek_1(V: Data, x: V)
  -> {Map.seek(&2, V, MLeaf{"a", x}, "b") == (MLeaf{"a", x}, "b", Some{"a"}) : +Map<V> & String & +Maybe<String>}:
  {==}

def map_diff_1()
  -> {[Map.diff("a", "b"), Map.diff("ab", "ab"), Map.diff("", "a"), Map.diff("ab", "ac")]
    == [31n, 66n, 0n, 65n] : List<Nat>}:
  {==}

def map_bit_1()
  -> {[Map.bit("a", 0n), Map.bit("a", 31n), Map.bit("a", 32n), Map.bit("a", 33n)]
    == [("a", True{}), ("a", False{}), ("a", True{}), ("a", False{})] : List<&1, String & Bool>}:
  {==}

def set_new_1() -> {Set.new() == Map.new(&2, Unit) : Set()}:
  {==}

def set_add_1(s: Set(), key: String) -> {Set.add(s, key) == Map.set(&2, Unit, s, key, Unit{}) : Set()}:
  {==}

def set_del_1(s: Set(), key: String) -> {Set.del(s, key) == Map.del(&2, Unit, s, key) : Set()}:
  {==}

def set_has_1(s: Set(), key: String) -> {Set.has(s, key) == Map.has(&2, Unit, s, key) : Set() & Bool}:
  {==}

def set_size_1(s: Set()) -> {Set.size(s) == Map.size(&2, Unit, s) : Nat}:
  {==}

def set_to_list_1(s: Set()) -> {Set.to_list(s) == Map.keys(&2, Unit, s) : +List<String>}:
  {==}

def set_to_list_2() -> {Set.to_list(Set.from_list(["b", "", "ab", "b", "a"])) == ["", "a", "ab", "b"] : +List<String>}:
  {==}
