# Two's complement integers of 32 bits. Every operation wraps.

def I32.inc(a: I32) -> I32:
  I32{x} = a
  I32{Word.inc(32n, x)}

def I32.add(a: I32, b: I32) -> I32:
  match a b:
    case I32{x} I32{y}: I32{Word.add(32n, x, y)}

def I32.sub(a: I32, b: I32) -> I32:
  match a b:
    case I32{x} I32{y}: I32{Word.sub(32n, x, y)}

def I32.mul(a: I32, b: I32) -> I32:
  match a b:
    case I32{x} I32{y}: I32{Word.mul(32n, x, y)}

# Rounds toward zero. By zero, 0.
def I32.div(a: I32, b: I32) -> I32:
  match a b:
    case I32{x} I32{y}: I32{$Word.signed.div(32n, x, y)}

# Has the sign of `a`. By zero, `a`.
def I32.mod(a: I32, b: I32) -> I32:
  match a b:
    case I32{x} I32{y}: I32{$Word.signed.mod(32n, x, y)}

# 0 to the 0 is 1.
def I32.pow(+a: I32, n: Nat) -> I32:
  match n:
    case 0n: 1i32
    case 1n+p: I32.mul(a, I32.pow(a, p))

def I32.neg(a: I32) -> I32:
  I32{x} = a
  I32{$Word.signed.neg(32n, x)}

# The least value is its own absolute value.
def I32.abs(a: I32) -> I32:
  I32{x} = a
  I32{$Word.signed.abs(32n, x)}

def I32.not(a: I32) -> I32:
  I32{x} = a
  I32{Word.not(32n, x)}

def I32.and(a: I32, b: I32) -> I32:
  match a b:
    case I32{x} I32{y}: I32{Word.and(32n, x, y)}

def I32.or(a: I32, b: I32) -> I32:
  match a b:
    case I32{x} I32{y}: I32{Word.or(32n, x, y)}

def I32.xor(a: I32, b: I32) -> I32:
  match a b:
    case I32{x} I32{y}: I32{Word.xor(32n, x, y)}

# Shifts left by one bit.
def I32.shl(a: I32) -> I32:
  I32{x} = a
  I32{Word.shl(32n, x)}

# Shifts right by one bit, keeping the sign.
def I32.shr(a: I32) -> I32:
  I32{x} = a
  I32{$Word.signed.shr(32n, x)}

# Written `a << n`. It is 0 when n is 32 or more.
def I32.shln(a: I32, n: Nat) -> I32:
  match n:
    case 0n: a
    case 1n+p: I32.shl(I32.shln(a, p))

# Written `a >> n`. It is 0 or -1 when n is 32 or more.
def I32.shrn(a: I32, n: Nat) -> I32:
  match n:
    case 0n: a
    case 1n+p: I32.shr(I32.shrn(a, p))

def I32.cmp(a: I32, b: I32) -> Cmp:
  match a b:
    case I32{x} I32{y}: $Word.signed.cmp(32n, x, y)

def I32.is_eq(a: I32, b: I32) -> Bool:
  Cmp.is_eq(I32.cmp(a, b))

def I32.is_ne(a: I32, b: I32) -> Bool:
  Bool.not(Cmp.is_eq(I32.cmp(a, b)))

def I32.is_lt(a: I32, b: I32) -> Bool:
  Cmp.is_lt(I32.cmp(a, b))

def I32.is_le(a: I32, b: I32) -> Bool:
  Cmp.is_le(I32.cmp(a, b))

def I32.is_gt(a: I32, b: I32) -> Bool:
  Cmp.is_gt(I32.cmp(a, b))

def I32.is_ge(a: I32, b: I32) -> Bool:
  Cmp.is_ge(I32.cmp(a, b))

def I32.is_zero(a: I32) -> Bool:
  I32.is_eq(a, 0i32)

def I32.is_even(a: I32) -> Bool:
  I32.is_zero(I32.and(a, 1i32))

def I32.min(a: I32, b: I32) -> I32:
  match a b:
    case I32{+x} I32{+y}: Bool.pick(I32, I32.is_lt(a, b), a, b)

def I32.max(a: I32, b: I32) -> I32:
  match a b:
    case I32{+x} I32{+y}: Bool.pick(I32, I32.is_lt(a, b), b, a)

# `hi` wins when `lo` is above it.
def I32.clamp(x: I32, lo: I32, hi: I32) -> I32:
  I32.min(I32.max(x, lo), hi)

# Rounds down, and is 0 for any number below 1.
def I32.log2(+n: I32) -> Nat:
  I32{x} = n
  $Word.log2(32n, $Word.signed.at_least_zero(32n, x))

# A negative number gives 0n.
def I32.to_nat(a: I32) -> Nat:
  I32{x} = a
  Word.to_nat(32n, $Word.signed.at_least_zero(32n, x))

def I32.from_nat(n: Nat) -> I32:
  I32{$Word.from_nat(32n, n)}
