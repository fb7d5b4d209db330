# The facts about numbers and words on which the laws of arrays, slices and tiles rest.
#
# Here and in those laws, the simpler side of an equation is on the left, since `%` replaces the right side by the left.

def $Bool.select(b: Bool, -IfFalse: Type, -IfTrue: Type) -> Type:
  match b:
    case False{}: Unit -> IfFalse
    case True{}: Unit -> IfTrue

# Anything follows from a hypothesis that has computed to False.
def Bool.absurd(-A: Type, e: {False{} == True{} : Bool}) -> A:
  proof : $Bool.select(True{}, Unit, A) = (%e : $Bool.select(_, Unit, A); unit => unit)
  proof(Unit{})

# A hypothesis that is a conjunction gives each of its sides.
def Bool.and_left(a: Bool, -b: Bool, both: {a && b == True{} : Bool}) -> {a == True{} : Bool}:
  match a:
    case False{}: both
    case True{}: {==}

def Bool.and_right(a: Bool, -b: Bool, both: {a && b == True{} : Bool}) -> {b == True{} : Bool}:
  match a:
    case False{}: Bool.absurd({b == True{} : Bool}, both)
    case True{}: both

def Nat.add_zero(a: Nat) -> {a == Nat.add(a, 0n) : Nat}:
  match a:
    case 0n: {==}
    case 1n+p: %Nat.add_zero(p) : {1n+p == 1n+_ : Nat}; {==}

def Nat.add_succ(a: Nat, -b: Nat) -> {1n+Nat.add(a, b) == Nat.add(a, 1n+b) : Nat}:
  match a:
    case 0n: {==}
    case 1n+p: %Nat.add_succ(p, b) : {2n+Nat.add(p, b) == 1n+_ : Nat}; {==}

def $Nat.sub_zero(a: Nat) -> {a == Nat.sub(a, 0n) : Nat}:
  match a:
    case 0n: {==}
    case 1n+p: {==}

def $Nat.sub_add(a: Nat, b: Nat) -> {b == Nat.sub(Nat.add(a, b), a) : Nat}:
  match a:
    case 0n: $Nat.sub_zero(b)
    case 1n+p: $Nat.sub_add(p, b)

def $Nat.add_sub(a: Nat, n: Nat, below: {Nat.is_lt(a, n) == True{} : Bool})
  -> {1n+Nat.add(a, Nat.sub(n, 1n+a)) == n : Nat}:
  match a n:
    case 0n 0n: Bool.absurd({1n == 0n : Nat}, below)
    case 1n+p 0n: Bool.absurd({2n+Nat.add(p, 0n) == 0n : Nat}, below)
    case 0n 1n+q: %$Nat.sub_zero(q) : {1n+_ == 1n+q : Nat}; {==}
    case 1n+p 1n+q: %$Nat.add_sub(p, q, below) : {2n+Nat.add(p, Nat.sub(q, 1n+p)) == 1n+_ : Nat}; {==}

def $Nat.le_add(a: Nat, b: Nat) -> {Nat.is_le(a, Nat.add(a, b)) == True{} : Bool}:
  match a b:
    case 0n 0n: {==}
    case 0n 1n+q: {==}
    case 1n+p _: $Nat.le_add(p, b)

def $Nat.remainder_le(n: Nat, +m: Nat, -d: Nat, +r: Nat)
  -> {Nat.is_le(Nat.mod.fin(Nat.divmod.go(n, m, d, r)), Nat.add(r, m)) == True{} : Bool}:
  match n m:
    case 0n 0n: $Nat.le_add(r, m)
    case 0n 1n+q: $Nat.le_add(r, m)
    case 1n+p 0n:
      %Nat.add_zero(r) : {Nat.is_le(Nat.mod.fin(Nat.divmod.go(p, r, 1n+d, 0n)), _) == True{} : Bool};
      $Nat.remainder_le(p, r, 1n+d, 0n)
    case 1n+p 1n+q:
      %Nat.add_succ(r, q) : {Nat.is_le(Nat.mod.fin(Nat.divmod.go(p, q, d, 1n+r)), _) == True{} : Bool};
      $Nat.remainder_le(p, q, d, 1n+r)

def $Nat.cast_same(-P: Nat -> Data, n: Nat, -x: P(n)) -> {Some{x} == $Nat.cast(P, n, n, x) : Maybe<&2, P(n)>}:
  match n:
    case 0n: {==}
    case 1n+p: $Nat.cast_same(k => P(1n+k), p, x)

def $Nat.is_inside(at: Nat, extent: Nat) -> Bool:
  match at:
    case 0n: False{}
    case 1n+a: Nat.is_lt(1n+a, extent)

# Whether 0 < at < extent, so that a split there leaves something on both sides.
def U32.is_inside(at: U32, extent: Nat) -> Bool:
  $Nat.is_inside(U32.to_nat(at), extent)

# Sums of words, for the size of a join.

def $Word.zero_add(n: Nat, b: Word(n)) -> {b == Word.add(n, Word.zero(n), b) : Word(n)}:
  match n b:
    case 0n WNil{}: {==}
    case 1n+p WCon{False{}, t}: %$Word.zero_add(p, t) : {b == WCon{False{}, _} : Word(n)}; {==}
    case 1n+p WCon{True{}, t}: %$Word.zero_add(p, t) : {b == WCon{True{}, _} : Word(n)}; {==}

def $Word.carry_in(n: Nat, a: Word(n), b: Word(n))
  -> {Word.inc(n, Word.add(n, a, b)) == Word.adc(n, a, b, False{}, True{}) : Word(n)}:
  match n a b:
    case 0n _ _: {==}
    case 1n+p WCon{False{}, s} WCon{False{}, t}: {==}
    case 1n+p WCon{True{}, s} WCon{True{}, t}: {==}
    case 1n+p WCon{False{}, s} WCon{True{}, t}:
      %$Word.carry_in(p, s, t) : {Word.inc(n, Word.add(n, a, b)) == WCon{False{}, _} : Word(n)}; {==}
    case 1n+p WCon{True{}, s} WCon{False{}, t}:
      %$Word.carry_in(p, s, t) : {Word.inc(n, Word.add(n, a, b)) == WCon{False{}, _} : Word(n)}; {==}

def $Word.inc_add(n: Nat, a: Word(n), b: Word(n))
  -> {Word.adc(n, a, b, False{}, True{}) == Word.add(n, Word.inc(n, a), b) : Word(n)}:
  match n a b:
    case 0n _ _: {==}
    case 1n+p WCon{False{}, s} WCon{False{}, t}: {==}
    case 1n+p WCon{False{}, s} WCon{True{}, t}: {==}
    case 1n+p WCon{True{}, s} WCon{False{}, t}:
      %$Word.inc_add(p, s, t) : {Word.adc(n, a, b, False{}, True{}) == WCon{False{}, _} : Word(n)}; {==}
    case 1n+p WCon{True{}, s} WCon{True{}, t}:
      %$Word.inc_add(p, s, t) : {Word.adc(n, a, b, False{}, True{}) == WCon{True{}, _} : Word(n)}; {==}

def $Word.add_self(n: Nat, w: Word(n), carry: Bool)
  -> {Word.adc(n, w, w, False{}, carry) == Word.shl.put(n, carry, w) : Word(n)}:
  match n w carry:
    case 0n _ _: {==}
    case 1n+p WCon{False{}, t} False{}:
      %$Word.add_self(p, t, False{}) : {Word.adc(n, w, w, False{}, carry) == WCon{carry, _} : Word(n)}; {==}
    case 1n+p WCon{False{}, t} True{}:
      %$Word.add_self(p, t, False{}) : {Word.adc(n, w, w, False{}, carry) == WCon{carry, _} : Word(n)}; {==}
    case 1n+p WCon{True{}, t} False{}:
      %$Word.add_self(p, t, True{}) : {Word.adc(n, w, w, False{}, carry) == WCon{carry, _} : Word(n)}; {==}
    case 1n+p WCon{True{}, t} True{}:
      %$Word.add_self(p, t, True{}) : {Word.adc(n, w, w, False{}, carry) == WCon{carry, _} : Word(n)}; {==}

def $U32.add_self(a: U32) -> {U32.add(a, a) == U32.shl(a) : U32}:
  U32{WCon{low, high}} = a
  %$Word.add_self(32n, WCon{low, high}, False{}) : {U32.add(a, a) == U32{_} : U32}; {==}

def $U32.inc_add(a: U32, b: U32) -> {U32.inc(U32.add(a, b)) == U32.add(U32.inc(a), b) : U32}:
  match a b:
    case U32{+x} U32{+y}:
      %$Word.inc_add(32n, x, y) : {U32.inc(U32.add(a, b)) == U32{_} : U32};
      %$Word.carry_in(32n, x, y) : {U32.inc(U32.add(a, b)) == U32{_} : U32};
      {==}

def $U32.zero_add(b: U32) -> {b == U32.add(0, b) : U32}:
  U32{y} = b
  %$Word.zero_add(32n, y) : {b == U32{_} : U32}; {==}

def $U32.from_nat_add(+a: Nat, +b: Nat)
  -> {U32.from_nat(Nat.add(a, b)) == U32.add(U32.from_nat(a), U32.from_nat(b)) : U32}:
  match a:
    case 0n: $U32.zero_add(U32.from_nat(b))
    case 1n+p:
      %$U32.inc_add(U32.from_nat(p), U32.from_nat(b)) : {U32.from_nat(Nat.add(a, b)) == _ : U32};
      %$U32.from_nat_add(p, b) : {U32.from_nat(Nat.add(a, b)) == U32.inc(_) : U32};
      {==}
