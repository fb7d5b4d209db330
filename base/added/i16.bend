# Two's complement integers of 16 bits. Every operation wraps.

def I16.inc(a: I16) -> I16:
  I16{x} = a
  I16{Word.inc(16n, x)}

def I16.add(a: I16, b: I16) -> I16:
  match a b:
    case I16{x} I16{y}: I16{Word.add(16n, x, y)}

def I16.sub(a: I16, b: I16) -> I16:
  match a b:
    case I16{x} I16{y}: I16{Word.sub(16n, x, y)}

def I16.mul(a: I16, b: I16) -> I16:
  match a b:
    case I16{x} I16{y}: I16{Word.mul(16n, x, y)}

# Rounds toward zero. By zero, 0.
def I16.div(a: I16, b: I16) -> I16:
  match a b:
    case I16{x} I16{y}: I16{$Word.signed.div(16n, x, y)}

# Has the sign of `a`. By zero, `a`.
def I16.mod(a: I16, b: I16) -> I16:
  match a b:
    case I16{x} I16{y}: I16{$Word.signed.mod(16n, x, y)}

# 0 to the 0 is 1.
def I16.pow(+a: I16, n: Nat) -> I16:
  match n:
    case 0n: 1i16
    case 1n+p: I16.mul(a, I16.pow(a, p))

def I16.neg(a: I16) -> I16:
  I16{x} = a
  I16{$Word.signed.neg(16n, x)}

# The least value is its own absolute value.
def I16.abs(a: I16) -> I16:
  I16{x} = a
  I16{$Word.signed.abs(16n, x)}

def I16.not(a: I16) -> I16:
  I16{x} = a
  I16{Word.not(16n, x)}

def I16.and(a: I16, b: I16) -> I16:
  match a b:
    case I16{x} I16{y}: I16{Word.and(16n, x, y)}

def I16.or(a: I16, b: I16) -> I16:
  match a b:
    case I16{x} I16{y}: I16{Word.or(16n, x, y)}

def I16.xor(a: I16, b: I16) -> I16:
  match a b:
    case I16{x} I16{y}: I16{Word.xor(16n, x, y)}

# Shifts left by one bit.
def I16.shl(a: I16) -> I16:
  I16{x} = a
  I16{Word.shl(16n, x)}

# Shifts right by one bit, keeping the sign.
def I16.shr(a: I16) -> I16:
  I16{x} = a
  I16{$Word.signed.shr(16n, x)}

# Written `a << n`. It is 0 when n is 16 or more.
def I16.shln(a: I16, n: Nat) -> I16:
  match n:
    case 0n: a
    case 1n+p: I16.shl(I16.shln(a, p))

# Written `a >> n`. It is 0 or -1 when n is 16 or more.
def I16.shrn(a: I16, n: Nat) -> I16:
  match n:
    case 0n: a
    case 1n+p: I16.shr(I16.shrn(a, p))

def I16.cmp(a: I16, b: I16) -> Cmp:
  match a b:
    case I16{x} I16{y}: $Word.signed.cmp(16n, x, y)

def I16.is_eq(a: I16, b: I16) -> Bool:
  Cmp.is_eq(I16.cmp(a, b))

def I16.is_ne(a: I16, b: I16) -> Bool:
  Bool.not(Cmp.is_eq(I16.cmp(a, b)))

def I16.is_lt(a: I16, b: I16) -> Bool:
  Cmp.is_lt(I16.cmp(a, b))

def I16.is_le(a: I16, b: I16) -> Bool:
  Cmp.is_le(I16.cmp(a, b))

def I16.is_gt(a: I16, b: I16) -> Bool:
  Cmp.is_gt(I16.cmp(a, b))

def I16.is_ge(a: I16, b: I16) -> Bool:
  Cmp.is_ge(I16.cmp(a, b))

def I16.is_zero(a: I16) -> Bool:
  I16.is_eq(a, 0i16)

def I16.is_even(a: I16) -> Bool:
  I16.is_zero(I16.and(a, 1i16))

def I16.min(a: I16, b: I16) -> I16:
  match a b:
    case I16{+x} I16{+y}: Bool.pick(I16, I16.is_lt(a, b), a, b)

def I16.max(a: I16, b: I16) -> I16:
  match a b:
    case I16{+x} I16{+y}: Bool.pick(I16, I16.is_lt(a, b), b, a)

# `hi` wins when `lo` is above it.
def I16.clamp(x: I16, lo: I16, hi: I16) -> I16:
  I16.min(I16.max(x, lo), hi)

# Rounds down, and is 0 for any number below 1.
def I16.log2(+n: I16) -> Nat:
  I16{x} = n
  $Word.log2(16n, $Word.signed.at_least_zero(16n, x))

# A negative number gives 0n.
def I16.to_nat(a: I16) -> Nat:
  I16{x} = a
  Word.to_nat(16n, $Word.signed.at_least_zero(16n, x))

def I16.from_nat(n: Nat) -> I16:
  I16{$Word.from_nat(16n, n)}
