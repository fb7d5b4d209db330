# Two's complement integers of 64 bits. Every operation wraps.

def I64.inc(a: I64) -> I64:
  I64{x} = a
  I64{Word.inc(64n, x)}

def I64.add(a: I64, b: I64) -> I64:
  match a b:
    case I64{x} I64{y}: I64{Word.add(64n, x, y)}

def I64.sub(a: I64, b: I64) -> I64:
  match a b:
    case I64{x} I64{y}: I64{Word.sub(64n, x, y)}

def I64.mul(a: I64, b: I64) -> I64:
  match a b:
    case I64{x} I64{y}: I64{Word.mul(64n, x, y)}

# Rounds toward zero. By zero, 0.
def I64.div(a: I64, b: I64) -> I64:
  match a b:
    case I64{x} I64{y}: I64{$Word.signed.div(64n, x, y)}

# Has the sign of `a`. By zero, `a`.
def I64.mod(a: I64, b: I64) -> I64:
  match a b:
    case I64{x} I64{y}: I64{$Word.signed.mod(64n, x, y)}

# 0 to the 0 is 1.
def I64.pow(+a: I64, n: Nat) -> I64:
  match n:
    case 0n: 1i64
    case 1n+p: I64.mul(a, I64.pow(a, p))

def I64.neg(a: I64) -> I64:
  I64{x} = a
  I64{$Word.signed.neg(64n, x)}

# The least value is its own absolute value.
def I64.abs(a: I64) -> I64:
  I64{x} = a
  I64{$Word.signed.abs(64n, x)}

def I64.not(a: I64) -> I64:
  I64{x} = a
  I64{Word.not(64n, x)}

def I64.and(a: I64, b: I64) -> I64:
  match a b:
    case I64{x} I64{y}: I64{Word.and(64n, x, y)}

def I64.or(a: I64, b: I64) -> I64:
  match a b:
    case I64{x} I64{y}: I64{Word.or(64n, x, y)}

def I64.xor(a: I64, b: I64) -> I64:
  match a b:
    case I64{x} I64{y}: I64{Word.xor(64n, x, y)}

# Shifts left by one bit.
def I64.shl(a: I64) -> I64:
  I64{x} = a
  I64{Word.shl(64n, x)}

# Shifts right by one bit, keeping the sign.
def I64.shr(a: I64) -> I64:
  I64{x} = a
  I64{$Word.signed.shr(64n, x)}

# Written `a << n`. It is 0 when n is 64 or more.
def I64.shln(a: I64, n: Nat) -> I64:
  match n:
    case 0n: a
    case 1n+p: I64.shl(I64.shln(a, p))

# Written `a >> n`. It is 0 or -1 when n is 64 or more.
def I64.shrn(a: I64, n: Nat) -> I64:
  match n:
    case 0n: a
    case 1n+p: I64.shr(I64.shrn(a, p))

def I64.cmp(a: I64, b: I64) -> Cmp:
  match a b:
    case I64{x} I64{y}: $Word.signed.cmp(64n, x, y)

def I64.is_eq(a: I64, b: I64) -> Bool:
  Cmp.is_eq(I64.cmp(a, b))

def I64.is_ne(a: I64, b: I64) -> Bool:
  Bool.not(Cmp.is_eq(I64.cmp(a, b)))

def I64.is_lt(a: I64, b: I64) -> Bool:
  Cmp.is_lt(I64.cmp(a, b))

def I64.is_le(a: I64, b: I64) -> Bool:
  Cmp.is_le(I64.cmp(a, b))

def I64.is_gt(a: I64, b: I64) -> Bool:
  Cmp.is_gt(I64.cmp(a, b))

def I64.is_ge(a: I64, b: I64) -> Bool:
  Cmp.is_ge(I64.cmp(a, b))

def I64.is_zero(a: I64) -> Bool:
  I64.is_eq(a, 0i64)

def I64.is_even(a: I64) -> Bool:
  I64.is_zero(I64.and(a, 1i64))

def I64.min(a: I64, b: I64) -> I64:
  match a b:
    case I64{+x} I64{+y}: Bool.pick(I64, I64.is_lt(a, b), a, b)

def I64.max(a: I64, b: I64) -> I64:
  match a b:
    case I64{+x} I64{+y}: Bool.pick(I64, I64.is_lt(a, b), b, a)

# `hi` wins when `lo` is above it.
def I64.clamp(x: I64, lo: I64, hi: I64) -> I64:
  I64.min(I64.max(x, lo), hi)

# Rounds down, and is 0 for any number below 1.
def I64.log2(+n: I64) -> Nat:
  I64{x} = n
  $Word.log2(64n, $Word.signed.at_least_zero(64n, x))

# A negative number gives 0n. Above 2^48-1, a run stops.
def I64.to_nat(a: I64) -> Nat:
  I64{x} = a
  Word.to_nat(64n, $Word.signed.at_least_zero(64n, x))

def I64.from_nat(n: Nat) -> I64:
  I64{$Word.from_nat(64n, n)}
