# Arrays, their halves and their frozen forms compute as documented on open terms.
import Base

def half(n: U32) -> U32:
  U32.shr(n)

def low(i: U32, n: U32) -> Bool:
  U32.is_lt(i, half(n))

def up(i: U32, n: U32) -> U32:
  U32.sub(i, half(n))

def wrap(i: U32, n: U32) -> U32:
  U32.and(i, U32.sub(n, 1))

def array_new_1(T: Data, v: T) -> {Array.new(T, 0n, v) == ALeaf{v} : Array<T>}:
  {==}

def array_new_2(T: Data, p: Nat, v: T)
  -> {Array.new(T, 1n+p, v) == ANode{Array.new(T, p, v), Array.new(T, p, v)} : Array<T>}:
  {==}

def array_set_1(T: Data, a: Array<T>, i: U32, v: T)
  -> {Array.set(T, a, i, v) == Array.set.fin(T, Array.swap(T, a, i, v)) : Array<T>}:
  {==}

def array_set_fin_1(T: Data, a: Array<T>, x: T) -> {Array.set.fin(T, (a, x)) == a : Array<T>}:
  {==}

def array_map_1(T: Data, x: T, y: T, f: T -> T)
  -> {Array.map(~T, ~T, ~f, ANode{ALeaf{x}, ALeaf{y}}) == ANode{ALeaf{f(x)}, ALeaf{f(y)}} : Array<T>}:
  {==}

def array_node_1(T: Data, l: Array<T>, r: Array<T>) -> {Array.node(T, l, r) == ANode{l, r} : Array<T>}:
  {==}

def array_thaw_1(T: Data, x: T) -> {Array.thaw(T, FLeaf{x}) == ALeaf{x} : Array<T>}:
  {==}

def array_thaw_2(T: Data, fl: Frozen<T>, fr: Frozen<T>)
  -> {Array.thaw(T, FNode{fl, fr}) == ANode{Array.thaw(T, fl), Array.thaw(T, fr)} : Array<T>}:
  {==}

def array_size_1(T: Data, x: T) -> {Array.size(T, ALeaf{x}) == (ALeaf{x}, 1) : Array<T> & U32}:
  {==}

def array_size_2(T: Data, l: Array<T>, r: Array<T>)
  -> {Array.size(T, ANode{l, r}) == Array.size.node(T, r, Array.size(T, l)) : Array<T> & U32}:
  {==}

def array_size_node_1(T: Data, l: Array<T>, r: Array<T>, n: U32)
  -> {Array.size.node(T, r, (l, n)) == (ANode{l, r}, U32.shl(n)) : Array<T> & U32}:
  {==}

def array_get_1(T: Data, a: Array<T>, i: U32)
  -> {Array.get(T, a, i) == Array.get.at(T, i, Array.size(T, a)) : Array<T> & T}:
  {==}

def array_get_unchecked_1(T: Data, a: Array<T>, i: U32)
  -> {Array.get_unchecked(T, a, i) == Array.get(T, a, i) : Array<T> & T}:
  {==}

def array_get_at_1(T: Data, a: Array<T>, n: U32, i: U32)
  -> {Array.get.at(T, i, (a, n)) == Array.get.go(T, a, n, wrap(i, n), low(wrap(i, n), n)) : Array<T> & T}:
  {==}

def array_get_go_1(T: Data, n: U32, i: U32, x: T, z: Bool)
  -> {Array.get.go(T, ALeaf{x}, n, i, z) == (ALeaf{x}, x) : Array<T> & T}:
  {==}

def array_get_go_2(T: Data, l: Array<T>, r: Array<T>, n: U32, i: U32)
  -> {Array.get.go(T, ANode{l, r}, n, i, True{})
    == Array.swap.lo(T, r, Array.get.go(T, l, half(n), i, low(i, half(n)))) : Array<T> & T}:
  {==}

def array_get_go_3(T: Data, l: Array<T>, r: Array<T>, n: U32, i: U32)
  -> {Array.get.go(T, ANode{l, r}, n, i, False{})
    == Array.swap.hi(T, l, Array.get.go(T, r, half(n), up(i, n), low(up(i, n), half(n)))) : Array<T> & T}:
  {==}

def array_swap_1(T: Data, a: Array<T>, i: U32, v: T)
  -> {Array.swap(T, a, i, v) == Array.swap.at(T, i, v, Array.size(T, a)) : Array<T> & T}:
  {==}

def array_swap_at_1(T: Data, a: Array<T>, n: U32, i: U32, v: T)
  -> {Array.swap.at(T, i, v, (a, n)) == Array.swap.go(T, a, n, wrap(i, n), v, low(wrap(i, n), n)) : Array<T> & T}:
  {==}

def array_swap_go_1(T: Data, n: U32, i: U32, v: T, x: T, z: Bool)
  -> {Array.swap.go(T, ALeaf{x}, n, i, v, z) == (ALeaf{v}, x) : Array<T> & T}:
  {==}

def array_swap_go_2(T: Data, l: Array<T>, r: Array<T>, n: U32, i: U32, v: T)
  -> {Array.swap.go(T, ANode{l, r}, n, i, v, True{})
    == Array.swap.lo(T, r, Array.swap.go(T, l, half(n), i, v, low(i, half(n)))) : Array<T> & T}:
  {==}

def array_swap_go_3(T: Data, l: Array<T>, r: Array<T>, n: U32, i: U32, v: T)
  -> {Array.swap.go(T, ANode{l, r}, n, i, v, False{})
    == Array.swap.hi(T, l, Array.swap.go(T, r, half(n), up(i, n), v, low(up(i, n), half(n)))) : Array<T> & T}:
  {==}

def array_swap_lo_1(T: Data, l: Array<T>, r: Array<T>, x: T)
  -> {Array.swap.lo(T, r, (l, x)) == (ANode{l, r}, x) : Array<T> & T}:
  {==}

def array_swap_hi_1(T: Data, l: Array<T>, r: Array<T>, x: T)
  -> {Array.swap.hi(T, l, (r, x)) == (ANode{l, r}, x) : Array<T> & T}:
  {==}

def array_clone_1(T: Data, x: T) -> {Array.clone(T, ALeaf{x}) == (ALeaf{x}, ALeaf{x}) : Array<T> & Array<T>}:
  {==}

def array_clone_2(T: Data, l: Array<T>, r: Array<T>)
  -> {Array.clone(T, ANode{l, r}) == Array.clone.node(T, Array.clone(T, l), Array.clone(T, r)) : Array<T> & Array<T>}:
  {==}

def array_clone_node_1(T: Data, l: Array<T>, r: Array<T>, l2: Array<T>, r2: Array<T>)
  -> {Array.clone.node(T, (l, l2), (r, r2)) == (ANode{l, r}, ANode{l2, r2}) : Array<T> & Array<T>}:
  {==}

def array_halves_1(T: Data, l: Array<T>, r: Array<T>) -> {Array.halves(T, ANode{l, r}) == (l, r) : Array<T> & Array<T>}:
  {==}

def array_to_list_1(T: Data, a: Array<T>) -> {Array.to_list(~T, a) == Array.to_list.go(~T, a, []) : List<T>}:
  {==}

def array_to_list_go_1(T: Data, x: T, t: List<T>) -> {Array.to_list.go(~T, ALeaf{x}, t) == x <> t : List<T>}:
  {==}

def array_to_list_go_2(T: Data, l: Array<T>, r: Array<T>, t: List<T>)
  -> {Array.to_list.go(~T, ANode{l, r}, t) == Array.to_list.go(~T, l, Array.to_list.go(~T, r, t)) : List<T>}:
  {==}

def array_freeze_1(T: Data, x: T) -> {Array.freeze(T, ALeaf{x}) == FLeaf{x} : Frozen<T>}:
  {==}

def array_freeze_2(T: Data, l: Array<T>, r: Array<T>)
  -> {Array.freeze(T, ANode{l, r}) == FNode{Array.freeze(T, l), Array.freeze(T, r)} : Frozen<T>}:
  {==}

def array_lend_1(T: Data, R: Type, x: T, y: T, k: Frozen<T> -> R)
  -> {Array.lend(T, R, ANode{ALeaf{x}, ALeaf{y}}, k)
    == (ANode{ALeaf{x}, ALeaf{y}}, k(FNode{FLeaf{x}, FLeaf{y}})) : Array<T> & R}:
  {==}

def frozen_get_1(T: Data, x: T, y: T) -> {Frozen.get(T, FNode{FLeaf{x}, FLeaf{y}}, 7) == y : T}:
  {==}

def frozen_size_1(T: Data, x: T, y: T) -> {Frozen.size(T, FNode{FLeaf{x}, FLeaf{y}}) == 2 : U32}:
  {==}
