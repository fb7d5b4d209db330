# Unsigned integers modulo 2^8.

def U8.inc(a: U8) -> U8:
  U8{x} = a
  U8{Word.inc(8n, x)}

def U8.add(a: U8, b: U8) -> U8:
  match a b:
    case U8{x} U8{y}: U8{Word.add(8n, x, y)}

def U8.sub(a: U8, b: U8) -> U8:
  match a b:
    case U8{x} U8{y}: U8{Word.sub(8n, x, y)}

def U8.mul(a: U8, b: U8) -> U8:
  match a b:
    case U8{x} U8{y}: U8{Word.mul(8n, x, y)}

# By zero, 0.
def U8.div(a: U8, b: U8) -> U8:
  match a b:
    case U8{x} U8{y}: U8{$Word.div(8n, x, y)}

# By zero, `a`.
def U8.mod(a: U8, b: U8) -> U8:
  match a b:
    case U8{x} U8{y}: U8{$Word.mod(8n, x, y)}

# 0 to the 0 is 1.
def U8.pow(+a: U8, n: Nat) -> U8:
  match n:
    case 0n: 1u8
    case 1n+p: U8.mul(a, U8.pow(a, p))

def U8.not(a: U8) -> U8:
  U8{x} = a
  U8{Word.not(8n, x)}

def U8.and(a: U8, b: U8) -> U8:
  match a b:
    case U8{x} U8{y}: U8{Word.and(8n, x, y)}

def U8.or(a: U8, b: U8) -> U8:
  match a b:
    case U8{x} U8{y}: U8{Word.or(8n, x, y)}

def U8.xor(a: U8, b: U8) -> U8:
  match a b:
    case U8{x} U8{y}: U8{Word.xor(8n, x, y)}

# Shifts left by one bit.
def U8.shl(a: U8) -> U8:
  U8{x} = a
  U8{Word.shl(8n, x)}

# Shifts right by one bit.
def U8.shr(a: U8) -> U8:
  U8{x} = a
  U8{Word.shr(8n, x)}

# Written `a << n`. It is 0 when n is 8 or more.
def U8.shln(a: U8, n: Nat) -> U8:
  match n:
    case 0n: a
    case 1n+p: U8.shl(U8.shln(a, p))

# Written `a >> n`. It is 0 when n is 8 or more.
def U8.shrn(a: U8, n: Nat) -> U8:
  match n:
    case 0n: a
    case 1n+p: U8.shr(U8.shrn(a, p))

def U8.cmp(a: U8, b: U8) -> Cmp:
  match a b:
    case U8{x} U8{y}: Word.cmp(8n, x, y)

def U8.is_eq(a: U8, b: U8) -> Bool:
  Cmp.is_eq(U8.cmp(a, b))

def U8.is_ne(a: U8, b: U8) -> Bool:
  Bool.not(Cmp.is_eq(U8.cmp(a, b)))

def U8.is_lt(a: U8, b: U8) -> Bool:
  Cmp.is_lt(U8.cmp(a, b))

def U8.is_le(a: U8, b: U8) -> Bool:
  Cmp.is_le(U8.cmp(a, b))

def U8.is_gt(a: U8, b: U8) -> Bool:
  Cmp.is_gt(U8.cmp(a, b))

def U8.is_ge(a: U8, b: U8) -> Bool:
  Cmp.is_ge(U8.cmp(a, b))

def U8.is_zero(a: U8) -> Bool:
  U8.is_eq(a, 0u8)

def U8.is_even(a: U8) -> Bool:
  U8.is_zero(U8.and(a, 1u8))

def U8.min(a: U8, b: U8) -> U8:
  match a b:
    case U8{+x} U8{+y}: Bool.pick(U8, U8.is_lt(a, b), a, b)

def U8.max(a: U8, b: U8) -> U8:
  match a b:
    case U8{+x} U8{+y}: Bool.pick(U8, U8.is_lt(a, b), b, a)

# `hi` wins when `lo` is above it.
def U8.clamp(x: U8, lo: U8, hi: U8) -> U8:
  U8.min(U8.max(x, lo), hi)

# Rounds down, and is 0 for 0.
def U8.log2(+n: U8) -> Nat:
  U8{x} = n
  $Word.log2(8n, x)

def U8.to_nat(a: U8) -> Nat:
  U8{x} = a
  Word.to_nat(8n, x)

def U8.from_nat(n: Nat) -> U8:
  U8{$Word.from_nat(8n, n)}
