# Unsigned integers modulo 2^32. The definitions on bits are for proofs: a run uses machine arithmetic.

def U32.inc(a: U32) -> U32:
  U32{x} = a
  U32{Word.inc(32n, x)}

def U32.add(a: U32, b: U32) -> U32:
  match a b:
    case U32{x} U32{y}: U32{Word.add(32n, x, y)}

def U32.sub(a: U32, b: U32) -> U32:
  match a b:
    case U32{x} U32{y}: U32{Word.sub(32n, x, y)}

def U32.mul(a: U32, b: U32) -> U32:
  match a b:
    case U32{x} U32{y}: U32{Word.mul(32n, x, y)}

# 0 to the 0 is 1.
def U32.pow(+a: U32, n: Nat) -> U32:
  match n:
    case 0n: 1
    case 1n+p: U32.mul(a, U32.pow(a, p))

def U32.not(a: U32) -> U32:
  U32{x} = a
  U32{Word.not(32n, x)}

def U32.and(a: U32, b: U32) -> U32:
  match a b:
    case U32{x} U32{y}: U32{Word.and(32n, x, y)}

def U32.or(a: U32, b: U32) -> U32:
  match a b:
    case U32{x} U32{y}: U32{Word.or(32n, x, y)}

def U32.xor(a: U32, b: U32) -> U32:
  match a b:
    case U32{x} U32{y}: U32{Word.xor(32n, x, y)}

# Shifts left by one bit.
def U32.shl(a: U32) -> U32:
  U32{x} = a
  U32{Word.shl(32n, x)}

# Shifts right by one bit.
def U32.shr(a: U32) -> U32:
  U32{x} = a
  U32{Word.shr(32n, x)}

# Written `a << n`. It is 0 when n is 32 or more.
def U32.shln(a: U32, n: Nat) -> U32:
  match n:
    case 0n: a
    case 1n+p: U32.shl(U32.shln(a, p))

# Written `a >> n`. It is 0 when n is 32 or more.
def U32.shrn(a: U32, n: Nat) -> U32:
  match n:
    case 0n: a
    case 1n+p: U32.shr(U32.shrn(a, p))

def U32.cmp(a: U32, b: U32) -> Cmp:
  match a b:
    case U32{x} U32{y}: Word.cmp(32n, x, y)

def U32.is_eq(a: U32, b: U32) -> Bool:
  Cmp.is_eq(U32.cmp(a, b))

def U32.is_ne(a: U32, b: U32) -> Bool:
  Bool.not(Cmp.is_eq(U32.cmp(a, b)))

def U32.is_lt(a: U32, b: U32) -> Bool:
  Cmp.is_lt(U32.cmp(a, b))

def U32.is_le(a: U32, b: U32) -> Bool:
  Cmp.is_le(U32.cmp(a, b))

def U32.is_gt(a: U32, b: U32) -> Bool:
  Cmp.is_gt(U32.cmp(a, b))

def U32.is_ge(a: U32, b: U32) -> Bool:
  Cmp.is_ge(U32.cmp(a, b))

def U32.is_zero(a: U32) -> Bool:
  U32.is_eq(a, 0)

def U32.is_even(a: U32) -> Bool:
  U32.is_zero(U32.and(a, 1))

def U32.min(a: U32, b: U32) -> U32:
  match a b:
    case U32{+x} U32{+y}: Bool.pick(U32, U32.is_lt(a, b), a, b)

def U32.max(a: U32, b: U32) -> U32:
  match a b:
    case U32{+x} U32{+y}: Bool.pick(U32, U32.is_lt(a, b), b, a)

# `hi` wins when `lo` is above it.
def U32.clamp(x: U32, lo: U32, hi: U32) -> U32:
  U32.min(U32.max(x, lo), hi)

def U32.to_nat(a: U32) -> Nat:
  U32{x} = a
  Word.to_nat(32n, x)

# Modulo 2^32.
def U32.from_nat(n: Nat) -> U32:
  match n:
    case 0n: 0
    case 1n+p: U32.inc(U32.from_nat(p))

# The nearest F32, ties to even.
law U32.to_f32:
  for a: U32
  F32

def $U32.log2.go(steps: Nat, +n: U32, log: Nat) -> Nat:
  match steps:
    case 0n: log
    case 1n+p: $U32.log2.go(p, U32.shr(n), Nat.add(log, U32.to_nat(Bool.to_u32(U32.is_lt(1, n)))))

# Rounds down, and is 0 for 0.
def U32.log2(+n: U32) -> Nat:
  $U32.log2.go(32n, n, 0n)

def U32.divmod.go.fin(-p: Nat, q: Word(p), s: U32, b: U32, g: Bool) -> Word(1n+p) & U32:
  match g:
    case False{}: (WCon{False{}, q}, s)
    case True{}: (WCon{True{}, q}, U32.sub(s, b))

def U32.divmod.go.shl(-p: Nat, q: Word(p), +b: U32, ts: Bool & Word(32n)) -> Word(1n+p) & U32:
  (out, +s) = ts
  U32.divmod.go.fin(p, q, U32{s}, b, out || U32.is_ge(U32{s}, b))

def U32.divmod.go.rec(-p: Nat, a0: Bool, +b: U32, qr: Word(p) & U32) -> Word(1n+p) & U32:
  (q, U32{r}) = qr
  U32.divmod.go.shl(p, q, b, Word.shl.out(32n, a0, r))

# Long division: the quotient and the remainder of an m-bit word.
def U32.divmod.go(m: Nat, a: Word(m), +b: U32) -> Word(m) & U32:
  match m a:
    case 0n WNil{}: (WNil{}, 0)
    case 1n+p WCon{low, high}: U32.divmod.go.rec(p, low, b, U32.divmod.go(p, high, b))

def U32.div.fin(qr: Word(32n) & U32) -> U32:
  (q, _) = qr
  U32{q}

def U32.div.if(aw: Word(32n), b: U32, z: Bool) -> U32:
  match z:
    case False{}: U32.div.fin(U32.divmod.go(32n, aw, b))
    case True{}: 0

# By zero, 0.
def U32.div(a: U32, b: U32) -> U32:
  match a b:
    case U32{x} U32{+y}: U32.div.if(x, b, U32.is_zero(b))

def U32.mod.fin(qr: Word(32n) & U32) -> U32:
  (_, r) = qr
  r

def U32.mod.if(aw: Word(32n), b: U32, z: Bool) -> U32:
  match z:
    case False{}: U32.mod.fin(U32.divmod.go(32n, aw, b))
    case True{}: U32{aw}

# By zero, `a`.
def U32.mod(a: U32, b: U32) -> U32:
  match a b:
    case U32{x} U32{+y}: U32.mod.if(x, b, U32.is_zero(b))

def U32.add_comm(a: U32, b: U32) -> {U32.add(a, b) == U32.add(b, a) : U32}:
  match a b:
    case U32{x} U32{y}:
      %Word.add_comm(32n, x, y) : {U32{Word.add(32n, x, y)} == U32{_} : U32};
      {==}
