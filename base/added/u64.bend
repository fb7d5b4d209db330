# Unsigned integers modulo 2^64.

def U64.inc(a: U64) -> U64:
  U64{x} = a
  U64{Word.inc(64n, x)}

def U64.add(a: U64, b: U64) -> U64:
  match a b:
    case U64{x} U64{y}: U64{Word.add(64n, x, y)}

def U64.sub(a: U64, b: U64) -> U64:
  match a b:
    case U64{x} U64{y}: U64{Word.sub(64n, x, y)}

def U64.mul(a: U64, b: U64) -> U64:
  match a b:
    case U64{x} U64{y}: U64{Word.mul(64n, x, y)}

# By zero, 0.
def U64.div(a: U64, b: U64) -> U64:
  match a b:
    case U64{x} U64{y}: U64{$Word.div(64n, x, y)}

# By zero, `a`.
def U64.mod(a: U64, b: U64) -> U64:
  match a b:
    case U64{x} U64{y}: U64{$Word.mod(64n, x, y)}

# 0 to the 0 is 1.
def U64.pow(+a: U64, n: Nat) -> U64:
  match n:
    case 0n: 1u64
    case 1n+p: U64.mul(a, U64.pow(a, p))

def U64.not(a: U64) -> U64:
  U64{x} = a
  U64{Word.not(64n, x)}

def U64.and(a: U64, b: U64) -> U64:
  match a b:
    case U64{x} U64{y}: U64{Word.and(64n, x, y)}

def U64.or(a: U64, b: U64) -> U64:
  match a b:
    case U64{x} U64{y}: U64{Word.or(64n, x, y)}

def U64.xor(a: U64, b: U64) -> U64:
  match a b:
    case U64{x} U64{y}: U64{Word.xor(64n, x, y)}

# Shifts left by one bit.
def U64.shl(a: U64) -> U64:
  U64{x} = a
  U64{Word.shl(64n, x)}

# Shifts right by one bit.
def U64.shr(a: U64) -> U64:
  U64{x} = a
  U64{Word.shr(64n, x)}

# Written `a << n`. It is 0 when n is 64 or more.
def U64.shln(a: U64, n: Nat) -> U64:
  match n:
    case 0n: a
    case 1n+p: U64.shl(U64.shln(a, p))

# Written `a >> n`. It is 0 when n is 64 or more.
def U64.shrn(a: U64, n: Nat) -> U64:
  match n:
    case 0n: a
    case 1n+p: U64.shr(U64.shrn(a, p))

def U64.cmp(a: U64, b: U64) -> Cmp:
  match a b:
    case U64{x} U64{y}: Word.cmp(64n, x, y)

def U64.is_eq(a: U64, b: U64) -> Bool:
  Cmp.is_eq(U64.cmp(a, b))

def U64.is_ne(a: U64, b: U64) -> Bool:
  Bool.not(Cmp.is_eq(U64.cmp(a, b)))

def U64.is_lt(a: U64, b: U64) -> Bool:
  Cmp.is_lt(U64.cmp(a, b))

def U64.is_le(a: U64, b: U64) -> Bool:
  Cmp.is_le(U64.cmp(a, b))

def U64.is_gt(a: U64, b: U64) -> Bool:
  Cmp.is_gt(U64.cmp(a, b))

def U64.is_ge(a: U64, b: U64) -> Bool:
  Cmp.is_ge(U64.cmp(a, b))

def U64.is_zero(a: U64) -> Bool:
  U64.is_eq(a, 0u64)

def U64.is_even(a: U64) -> Bool:
  U64.is_zero(U64.and(a, 1u64))

def U64.min(a: U64, b: U64) -> U64:
  match a b:
    case U64{+x} U64{+y}: Bool.pick(U64, U64.is_lt(a, b), a, b)

def U64.max(a: U64, b: U64) -> U64:
  match a b:
    case U64{+x} U64{+y}: Bool.pick(U64, U64.is_lt(a, b), b, a)

# `hi` wins when `lo` is above it.
def U64.clamp(x: U64, lo: U64, hi: U64) -> U64:
  U64.min(U64.max(x, lo), hi)

# Rounds down, and is 0 for 0.
def U64.log2(+n: U64) -> Nat:
  U64{x} = n
  $Word.log2(64n, x)

# Above 2^48-1, a run stops.
def U64.to_nat(a: U64) -> Nat:
  U64{x} = a
  Word.to_nat(64n, x)

def U64.from_nat(n: Nat) -> U64:
  U64{$Word.from_nat(64n, n)}
