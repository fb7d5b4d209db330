# Each law of arrays, used by a program's own proof.
import Base

def Cells() -> Type:
  Array<U32>

def first_half(-xs: Cells, -ys: Cells)
  -> {xs == Pair.fst(Cells, Cells, Array.halves(U32, Array.node(U32, xs, ys))) : Cells}:
  %Array.halves_node(U32, xs, ys) : {xs == Pair.fst(Cells, Cells, _) : Cells};
  {==}

def apart_and_back(a: Cells) -> Cells:
  (low, high) = Array.halves(U32, a)
  Array.node(U32, low, high)

# A program's own destructuring let meets the law in a lemma about any pair.
def through_a_let(-a: Cells, parts: Cells & Cells, e: {a == Array.rejoin(U32, parts) : Cells})
  -> {a == ((low, high) = parts; Array.node(U32, low, high)) : Cells}:
  (low, high) = parts
  e

def nothing_changes(+f: Frozen<U32>, deep: {Array.is_deep(U32, 1n, Array.thaw(U32, f)) == True{} : Bool})
  -> {Array.thaw(U32, f) == apart_and_back(Array.thaw(U32, f)) : Cells}:
  through_a_let(Array.thaw(U32, f), Array.halves(U32, Array.thaw(U32, f)),
    Array.node_halves(U32, Array.thaw(U32, f), deep))

def sizes_add(xs: Cells, -ys: Cells, eight: {8 == Array.size_of(U32, xs) : U32},
  same: {Array.size_of(U32, xs) == Array.size_of(U32, ys) : U32})
  -> {U32.add(8, Array.size_of(U32, ys)) == Array.size_of(U32, Array.node(U32, xs, ys)) : U32}:
  %Array.size_node(U32, xs, ys, same) : {U32.add(8, Array.size_of(U32, ys)) == _ : U32};
  %eight : {U32.add(8, Array.size_of(U32, ys)) == U32.add(_, Array.size_of(U32, ys)) : U32};
  {==}

# The cells need not be Data.
def list_of_three(-T: Type, x: T, ys: Array<T>, -zs: Array<T>)
  -> {x <> List.append(&1, T, Array.to_list(~T, ys), Array.to_list(~T, zs))
    == Array.to_list(~T, Array.node(T, ALeaf{x}, Array.node(T, ys, zs))) : List<T>}:
  %Array.to_list_node(T, ys, zs) :
    {x <> List.append(&1, T, Array.to_list(~T, ys), Array.to_list(~T, zs)) == x <> _ : List<T>};
  {==}

def thawed_again(a: Cells) -> {a == Array.thaw(U32, Array.freeze(U32, a)) : Cells}:
  Array.thaw_freeze(U32, a)

def refrozen(f: Frozen<U32>)
  -> {Frozen.get(U32, f, 3) == Frozen.get(U32, Array.freeze(U32, Array.thaw(U32, f)), 3) : U32}:
  %Array.freeze_thaw(U32, f) : {Frozen.get(U32, f, 3) == Frozen.get(U32, _, 3) : U32};
  {==}

def new_is_uniform(d: Nat, -v: U32, i: U32) -> {v == Array.at(U32, [v : U32 ^ d], i) : U32}:
  %Array.get_new(U32, d, v, i) : {v == Pair.snd(Cells, U32, _) : U32};
  {==}

def new_size(d: Nat) -> {(1 << d : U32) == Array.size_of(U32, [0 : U32 ^ d]) : U32}:
  %Array.size_new(U32, d, 0) : {(1 << d : U32) == Pair.snd(Cells, U32, _) : U32};
  {==}

def read_changes_nothing(a: Cells, i: U32) -> {a == Pair.fst(Cells, U32, a[i]) : Cells}:
  %Array.get_at(U32, a, i) : {a == Pair.fst(Cells, U32, _) : Cells};
  {==}

def two_writes(a: Cells, i: U32, j: U32) -> Cells:
  a[i] <- 10
  a[j] <- 20

# Three laws about one array, so it is frozen first.
def first_write_stays(+d: Nat, a: Cells, +i: U32, +j: U32, fits: {Nat.is_lt(d, 32n) == True{} : Bool},
  differ: {U32.is_ne(Array.wrap(d, j), Array.wrap(d, i)) == True{} : Bool})
  -> {Array.is_full(U32, d, a) == True{} : Bool} -> {10 == Array.at(U32, two_writes(a, i, j), i) : U32}:
  -Claim : Cells -> Type = a =>
    {Array.is_full(U32, d, a) == True{} : Bool} -> {10 == Array.at(U32, two_writes(a, i, j), i) : U32}
  Array.as_thawed(U32, Claim, a, +f => full =>
    %Array.get_set_other(U32, d, Array.set(U32, Array.thaw(U32, f), i, 10), j, i, 20, fits,
      (%Array.full_set(U32, d, Array.thaw(U32, f), i, 10) : {_ == True{} : Bool}; full), differ) :
      {10 == Pair.snd(Cells, U32, _) : U32};
    %Array.get_set(U32, Array.thaw(U32, f), i, 10) : {10 == Pair.snd(Cells, U32, _) : U32};
    {==})

# The hypotheses can be met, at the greatest depth too.
def at_full_depth() -> {10 == Array.at(U32, two_writes([0 : U32 ^ 31n], 5, 1073741829), 5) : U32}:
  first_write_stays(31n, [0 : U32 ^ 31n], 5, 1073741829, {==}, {==})(Array.full_new(U32, 31n, 0))
