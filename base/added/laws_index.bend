# What the index arithmetic of `Array.get` does to the bits of an index, when the length is a power of two: the
# mask keeps the low d bits, and each step down the tree tests the highest of those and clears it.

# 2^d, which is 0 past the width n.
def $Word.power(d: Nat, n: Nat) -> Word(n):
  match d n:
    case 0n 0n: WNil{}
    case 1n+q 0n: WNil{}
    case 0n 1n+p: WCon{True{}, Word.zero(p)}
    case 1n+q 1n+p: WCon{False{}, $Word.power(q, p)}

# The low d bits.
def $Word.low(d: Nat, n: Nat, w: Word(n)) -> Word(n):
  match d n w:
    case 0n _ _: Word.zero(n)
    case 1n+q 0n _: WNil{}
    case 1n+q 1n+p WCon{bit, t}: WCon{bit, $Word.low(q, p, t)}

# Whether there is a bit d, and it is 0.
def $Word.is_clear(d: Nat, n: Nat, w: Word(n)) -> Bool:
  match d n w:
    case 0n 0n _: False{}
    case 1n+q 0n _: False{}
    case 0n 1n+p WCon{bit, _}: Bool.not(bit)
    case 1n+q 1n+p WCon{_, t}: $Word.is_clear(q, p, t)

def $Word.put_zero(n: Nat) -> {Word.zero(n) == Word.shl.put(n, False{}, Word.zero(n)) : Word(n)}:
  match n:
    case 0n: {==}
    case 1n+p: %$Word.put_zero(p) : {Word.zero(n) == WCon{False{}, _} : Word(n)}; {==}

def $Word.put_power(d: Nat, n: Nat) -> {$Word.power(1n+d, n) == Word.shl.put(n, False{}, $Word.power(d, n)) : Word(n)}:
  match d n:
    case 0n 0n: {==}
    case 1n+q 0n: {==}
    case 0n 1n: {==}
    case 0n 2n+p: %$Word.put_zero(p) : {$Word.power(1n, n) == WCon{False{}, WCon{True{}, _}} : Word(n)}; {==}
    case 1n+q 1n+p: %$Word.put_power(q, p) : {$Word.power(1n+d, n) == WCon{False{}, _} : Word(n)}; {==}

def $Word.pad_zero(n: Nat) -> {Word.zero(1n+n) == Word.shr.pad(n, Word.zero(n)) : Word(1n+n)}:
  match n:
    case 0n: {==}
    case 1n+p: %$Word.pad_zero(p) : {Word.zero(1n+n) == WCon{False{}, _} : Word(1n+n)}; {==}

def $Word.pad_power(d: Nat, n: Nat, fits: {Nat.is_lt(d, n) == True{} : Bool})
  -> {$Word.power(d, 1n+n) == Word.shr.pad(n, $Word.power(d, n)) : Word(1n+n)}:
  -Goal = {$Word.power(d, 1n+n) == Word.shr.pad(n, $Word.power(d, n)) : Word(1n+n)}
  match d n:
    case 0n 0n: Bool.absurd(Goal, fits)
    case 1n+q 0n: Bool.absurd(Goal, fits)
    case 0n 1n+p: %$Word.pad_zero(p) : {$Word.power(d, 1n+n) == WCon{True{}, _} : Word(1n+n)}; {==}
    case 1n+q 1n+p: %$Word.pad_power(q, p, fits) : {$Word.power(d, 1n+n) == WCon{False{}, _} : Word(1n+n)}; {==}

def $Word.sub_zeros(n: Nat) -> {Word.zero(n) == Word.sub(n, Word.zero(n), Word.zero(n)) : Word(n)}:
  match n:
    case 0n: {==}
    case 1n+p: %$Word.sub_zeros(p) : {Word.zero(n) == WCon{False{}, _} : Word(n)}; {==}

def $Word.cmp_zeros(n: Nat) -> {EQ{} == Word.cmp(n, Word.zero(n), Word.zero(n)) : Cmp}:
  match n:
    case 0n: {==}
    case 1n+p: %$Word.cmp_zeros(p) : {EQ{} == Word.cmp.fin(False{}, False{}, _) : Cmp}; {==}

def $Word.and_zero(n: Nat, w: Word(n)) -> {Word.zero(n) == Word.and(n, w, Word.zero(n)) : Word(n)}:
  match n w:
    case 0n _: {==}
    case 1n+p WCon{False{}, t}: %$Word.and_zero(p, t) : {Word.zero(n) == WCon{False{}, _} : Word(n)}; {==}
    case 1n+p WCon{True{}, t}: %$Word.and_zero(p, t) : {Word.zero(n) == WCon{False{}, _} : Word(n)}; {==}

# The mask is 2^d less a borrow.
def $Word.mask(d: Nat, +n: Nat, w: Word(n))
  -> {$Word.low(d, n, w) == Word.and(n, w, Word.adc(n, $Word.power(d, n), Word.zero(n), True{}, False{})) : Word(n)}:
  match d n w:
    case 0n 0n _: {==}
    case 1n+q 0n _: {==}
    case 0n 1n+p WCon{bit, t}:
      %$Word.sub_zeros(p) : {Word.zero(n) == Word.and(n, w, WCon{False{}, _}) : Word(n)};
      $Word.and_zero(n, w)
    case 1n+q 1n+p WCon{False{}, t}: %$Word.mask(q, p, t) : {$Word.low(d, n, w) == WCon{False{}, _} : Word(n)}; {==}
    case 1n+q 1n+p WCon{True{}, t}: %$Word.mask(q, p, t) : {$Word.low(d, n, w) == WCon{True{}, _} : Word(n)}; {==}

def $Word.is_lt_above_clear(bit: Bool, order: Cmp)
  -> {Cmp.is_lt(order) == Cmp.is_lt(Word.cmp.fin(bit, False{}, order)) : Bool}:
  match order bit:
    case LT{} _: {==}
    case GT{} _: {==}
    case EQ{} False{}: {==}
    case EQ{} True{}: {==}

def $Word.test_bit(+d: Nat, +n: Nat, +w: Word(n))
  -> {$Word.is_clear(d, n, w) == Cmp.is_lt(Word.cmp(n, $Word.low(1n+d, n, w), $Word.power(d, n))) : Bool}:
  match d n w:
    case 0n 0n _: {==}
    case 1n+q 0n _: {==}
    case 0n 1n+p WCon{False{}, t}:
      %$Word.cmp_zeros(p) : {True{} == Cmp.is_lt(Word.cmp.fin(False{}, True{}, _)) : Bool}; {==}
    case 0n 1n+p WCon{True{}, t}:
      %$Word.cmp_zeros(p) : {False{} == Cmp.is_lt(Word.cmp.fin(True{}, True{}, _)) : Bool}; {==}
    case 1n+q 1n+p WCon{bit, t}:
      order = Word.cmp(p, $Word.low(d, p, t), $Word.power(q, p))
      %$Word.is_lt_above_clear(bit, order) : {$Word.is_clear(q, p, t) == _ : Bool};
      $Word.test_bit(q, p, t)

def $Word.bit_was_clear(d: Nat, n: Nat, w: Word(n), clear: {$Word.is_clear(d, n, w) == True{} : Bool})
  -> {$Word.low(d, n, w) == $Word.low(1n+d, n, w) : Word(n)}:
  match d n w:
    case 0n 0n _: {==}
    case 1n+q 0n _: {==}
    case 0n 1n+p WCon{False{}, t}: {==}
    case 0n 1n+p WCon{True{}, t}: Bool.absurd({Word.zero(n) == $Word.low(1n, n, w) : Word(n)}, clear)
    case 1n+q 1n+p WCon{bit, t}:
      %$Word.bit_was_clear(q, p, t, clear) : {$Word.low(d, n, w) == WCon{bit, _} : Word(n)}; {==}

def $Word.clear_bit(d: Nat, n: Nat, w: Word(n), set: {False{} == $Word.is_clear(d, n, w) : Bool})
  -> {$Word.low(d, n, w) == Word.sub(n, $Word.low(1n+d, n, w), $Word.power(d, n)) : Word(n)}:
  match d n w:
    case 0n 0n _: {==}
    case 1n+q 0n _: {==}
    case 0n 1n+p WCon{False{}, t}:
      Bool.absurd({Word.zero(n) == Word.sub(n, Word.zero(n), $Word.power(0n, n)) : Word(n)}, set)
    case 0n 1n+p WCon{True{}, t}: %$Word.sub_zeros(p) : {Word.zero(n) == WCon{False{}, _} : Word(n)}; {==}
    case 1n+q 1n+p WCon{False{}, t}:
      %$Word.clear_bit(q, p, t, set) : {$Word.low(d, n, w) == WCon{False{}, _} : Word(n)}; {==}
    case 1n+q 1n+p WCon{True{}, t}:
      %$Word.clear_bit(q, p, t, set) : {$Word.low(d, n, w) == WCon{True{}, _} : Word(n)}; {==}

def $Word.cmp_low(+d: Nat, +n: Nat, x: Word(n), y: Word(n)) -> Cmp:
  Word.cmp(n, $Word.low(d, n, x), $Word.low(d, n, y))

def $Word.cmp_past_bit(d: Nat, n: Nat, x: Word(n), y: Word(n),
  agree: {$Word.is_clear(d, n, x) == $Word.is_clear(d, n, y) : Bool})
  -> {$Word.cmp_low(1n+d, n, x, y) == $Word.cmp_low(d, n, x, y) : Cmp}:
  -Goal = {$Word.cmp_low(1n+d, n, x, y) == $Word.cmp_low(d, n, x, y) : Cmp}
  match d n x y:
    case 0n 0n _ _: {==}
    case 1n+q 0n _ _: {==}
    case 0n 1n+p WCon{False{}, s} WCon{False{}, t}: {==}
    case 0n 1n+p WCon{True{}, s} WCon{False{}, t}: Bool.absurd(Goal, agree)
    case 0n 1n+p WCon{False{}, s} WCon{True{}, t}: Bool.absurd(Goal, Equal.sym(Bool, True{}, False{}, agree))
    case 0n 1n+p WCon{True{}, s} WCon{True{}, t}:
      %$Word.cmp_zeros(p) : {Word.cmp.fin(True{}, True{}, _) == Word.cmp.fin(False{}, False{}, _) : Cmp}; {==}
    case 1n+q 1n+p WCon{a, s} WCon{b, t}:
      %$Word.cmp_past_bit(q, p, s, t, agree) : {$Word.cmp_low(1n+d, n, x, y) == Word.cmp.fin(a, b, _) : Cmp}; {==}

# The same facts, of the numbers that `Array.get` computes.

def $U32.power(d: Nat) -> U32:
  U32{$Word.power(d, 32n)}

def $U32.low(d: Nat, w: Word(32n)) -> U32:
  U32{$Word.low(d, 32n, w)}

def $U32.shl_power(d: Nat) -> {$U32.power(1n+d) == U32.shl($U32.power(d)) : U32}:
  match d:
    case 0n: {==}
    case 1n+q: %$Word.put_power(q, 31n) : {$U32.power(1n+d) == U32{WCon{False{}, _}} : U32}; {==}

def $U32.shln_one(+d: Nat) -> {$U32.power(d) == U32.shln(1, d) : U32}:
  match d:
    case 0n: {==}
    case 1n+q: %$U32.shln_one(q) : {$U32.power(d) == U32.shl(_) : U32}; $U32.shl_power(q)

def $U32.mask(d: Nat, w: Word(32n)) -> {$U32.low(d, w) == U32.and(U32{w}, U32.sub($U32.power(d), 1)) : U32}:
  match d:
    case 0n: %$Word.mask(0n, 32n, w) : {$U32.low(d, w) == U32{_} : U32}; {==}
    case 1n+q: %$Word.mask(d, 32n, w) : {$U32.low(d, w) == U32{_} : U32}; {==}

# The descent to the cell that w names has d levels to go, and stands at cell i of n.
type $Descent<-d: Nat, -w: Word(32n), -n: U32, -i: U32> is Data:
  $Descent{length: {$U32.power(d) == n : U32}, index: {$U32.low(d, w) == i : U32}}

def $Descent.start(+d: Nat, w: Word(32n), -n: U32, +length: {$U32.power(d) == n : U32})
  -> $Descent<d, w, n, U32.and(U32{w}, U32.sub(n, 1))>:
  $Descent{length, %length : {$U32.low(d, w) == U32.and(U32{w}, U32.sub(_, 1)) : U32}; $U32.mask(d, w)}

def $Descent.half(d: Nat, -n: U32, fits: {Nat.is_lt(d, 31n) == True{} : Bool}, length: {$U32.power(1n+d) == n : U32})
  -> {$U32.power(d) == U32.shr(n) : U32}:
  %length : {$U32.power(d) == U32.shr(_) : U32};
  %$Word.pad_power(d, 31n, fits) : {$U32.power(d) == U32{_} : U32};
  {==}

def $Descent.turn(+d: Nat, w: Word(32n), -n: U32, -i: U32, fits: {Nat.is_lt(d, 31n) == True{} : Bool},
  at: $Descent<1n+d, w, n, i>) -> {$Word.is_clear(d, 32n, w) == $Array.is_low(i, n) : Bool}:
  $Descent{length, index} = at
  %$Descent.half(d, n, fits, length) : {$Word.is_clear(d, 32n, w) == U32.is_lt(i, _) : Bool};
  %index : {$Word.is_clear(d, 32n, w) == U32.is_lt(_, $U32.power(d)) : Bool};
  $Word.test_bit(d, 32n, w)

def $Descent.down(+d: Nat, w: Word(32n), -n: U32, -i: U32, fits: {Nat.is_lt(d, 31n) == True{} : Bool},
  at: $Descent<1n+d, w, n, i>, is_low: Bool, turn: {$Word.is_clear(d, 32n, w) == is_low : Bool})
  -> $Descent<d, w, U32.shr(n), Bool.pick(U32, is_low, i, U32.sub(i, U32.shr(n)))>:
  $Descent{length, index} = at
  +half = $Descent.half(d, n, fits, length)
  match is_low:
    case True{}:
      $Descent{half,
        %index : {$U32.low(d, w) == _ : U32};
        %$Word.bit_was_clear(d, 32n, w, turn) : {$U32.low(d, w) == U32{_} : U32};
        {==}}
    case False{}:
      set = Equal.sym(Bool, $Word.is_clear(d, 32n, w), False{}, turn)
      $Descent{half,
        %half : {$U32.low(d, w) == U32.sub(i, _) : U32};
        %index : {$U32.low(d, w) == U32.sub(_, $U32.power(d)) : U32};
        %$Word.clear_bit(d, 32n, w, set) : {$U32.low(d, w) == U32{_} : U32};
        {==}}
