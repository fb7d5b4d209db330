# The rest of the arithmetic on words that models the added integer types, at any width.

def $Word.is_zero(+n: Nat, w: Word(n)) -> Bool:
  Cmp.is_eq(Word.cmp(n, w, Word.zero(n)))

# The low m bits of w, which continues with `fill` for ever.
def $Word.resize(m: Nat, n: Nat, w: Word(n), +fill: Bool) -> Word(m):
  match m n w:
    case 0n _ _: WNil{}
    case 1n+p 0n _: WCon{fill, $Word.resize(p, 0n, WNil{}, fill)}
    case 1n+p 1n+q WCon{low, high}: WCon{low, $Word.resize(p, q, high, fill)}

def $Word.from_nat(n: Nat, +value: Nat) -> Word(n):
  match n:
    case 0n: WNil{}
    case 1n+p: WCon{Nat.is_eq(Nat.mod(value, 2n), 1n), $Word.from_nat(p, Nat.div(value, 2n))}

def $Word.log2(+n: Nat, +w: Word(n)) -> Nat:
  match n w:
    case 0n _: 0n
    case 1n+p WCon{_, high}: Bool.pick(Nat, $Word.is_zero(p, high), 0n, 1n+$Word.log2(p, high))

# Long division. By zero, every bit of the quotient is set and the remainder is `a`.
def $Word.divmod(+n: Nat, m: Nat, a: Word(m), +b: Word(n)) -> Word(m) & Word(n):
  match m a:
    case 0n _: (WNil{}, Word.zero(n))
    case 1n+p WCon{low, high}:
      (quotient, remainder) = $Word.divmod(n, p, high, b)
      (overflow, +shifted) = Word.shl.out(n, low, remainder)
      if overflow || Cmp.is_ge(Word.cmp(n, shifted, b)):
        (WCon{True{}, quotient}, Word.sub(n, shifted, b))
      else:
        (WCon{False{}, quotient}, shifted)

def $Word.div(+n: Nat, a: Word(n), +b: Word(n)) -> Word(n):
  Bool.pick(Word(n), $Word.is_zero(n, b), b, Pair.fst(Word(n), Word(n), $Word.divmod(n, n, a, b)))

def $Word.mod(+n: Nat, a: Word(n), b: Word(n)) -> Word(n):
  Pair.snd(Word(n), Word(n), $Word.divmod(n, n, a, b))

# The top bit.
def $Word.signed.is_negative(n: Nat, w: Word(n)) -> Bool:
  Pair.fst(Bool, Word(n), Word.shl.out(n, False{}, w))

def $Word.signed.resize(m: Nat, +n: Nat, +w: Word(n)) -> Word(m):
  $Word.resize(m, n, w, $Word.signed.is_negative(n, w))

def $Word.signed.neg(+n: Nat, w: Word(n)) -> Word(n):
  Word.inc(n, Word.not(n, w))

def $Word.signed.negate_if(n: Nat, negate: Bool, +w: Word(n)) -> Word(n):
  Bool.pick(Word(n), negate, $Word.signed.neg(n, w), w)

def $Word.signed.abs(+n: Nat, +w: Word(n)) -> Word(n):
  $Word.signed.negate_if(n, $Word.signed.is_negative(n, w), w)

def $Word.signed.at_least_zero(+n: Nat, +w: Word(n)) -> Word(n):
  Bool.pick(Word(n), $Word.signed.is_negative(n, w), Word.zero(n), w)

def $Word.signed.shr(+n: Nat, +w: Word(n)) -> Word(n):
  match n w:
    case 0n _: WNil{}
    case 1n+p WCon{low, high}: $Word.resize(n, p, high, $Word.signed.is_negative(n, w))

# Two words of one sign are in their unsigned order.
def $Word.signed.cmp(+n: Nat, +a: Word(n), +b: Word(n)) -> Cmp:
  +by_sign = Bool.cmp($Word.signed.is_negative(n, b), $Word.signed.is_negative(n, a))
  Bool.pick(Cmp, Cmp.is_eq(by_sign), Word.cmp(n, a, b), by_sign)

def $Word.signed.div(+n: Nat, +a: Word(n), +b: Word(n)) -> Word(n):
  negative = Bool.xor($Word.signed.is_negative(n, a), $Word.signed.is_negative(n, b))
  $Word.signed.negate_if(n, negative, $Word.div(n, $Word.signed.abs(n, a), $Word.signed.abs(n, b)))

def $Word.signed.mod(+n: Nat, +a: Word(n), b: Word(n)) -> Word(n):
  negative = $Word.signed.is_negative(n, a)
  $Word.signed.negate_if(n, negative, $Word.mod(n, $Word.signed.abs(n, a), $Word.signed.abs(n, b)))
