# Unsigned integers modulo 2^16.

def U16.inc(a: U16) -> U16:
  U16{x} = a
  U16{Word.inc(16n, x)}

def U16.add(a: U16, b: U16) -> U16:
  match a b:
    case U16{x} U16{y}: U16{Word.add(16n, x, y)}

def U16.sub(a: U16, b: U16) -> U16:
  match a b:
    case U16{x} U16{y}: U16{Word.sub(16n, x, y)}

def U16.mul(a: U16, b: U16) -> U16:
  match a b:
    case U16{x} U16{y}: U16{Word.mul(16n, x, y)}

# By zero, 0.
def U16.div(a: U16, b: U16) -> U16:
  match a b:
    case U16{x} U16{y}: U16{$Word.div(16n, x, y)}

# By zero, `a`.
def U16.mod(a: U16, b: U16) -> U16:
  match a b:
    case U16{x} U16{y}: U16{$Word.mod(16n, x, y)}

# 0 to the 0 is 1.
def U16.pow(+a: U16, n: Nat) -> U16:
  match n:
    case 0n: 1u16
    case 1n+p: U16.mul(a, U16.pow(a, p))

def U16.not(a: U16) -> U16:
  U16{x} = a
  U16{Word.not(16n, x)}

def U16.and(a: U16, b: U16) -> U16:
  match a b:
    case U16{x} U16{y}: U16{Word.and(16n, x, y)}

def U16.or(a: U16, b: U16) -> U16:
  match a b:
    case U16{x} U16{y}: U16{Word.or(16n, x, y)}

def U16.xor(a: U16, b: U16) -> U16:
  match a b:
    case U16{x} U16{y}: U16{Word.xor(16n, x, y)}

# Shifts left by one bit.
def U16.shl(a: U16) -> U16:
  U16{x} = a
  U16{Word.shl(16n, x)}

# Shifts right by one bit.
def U16.shr(a: U16) -> U16:
  U16{x} = a
  U16{Word.shr(16n, x)}

# Written `a << n`. It is 0 when n is 16 or more.
def U16.shln(a: U16, n: Nat) -> U16:
  match n:
    case 0n: a
    case 1n+p: U16.shl(U16.shln(a, p))

# Written `a >> n`. It is 0 when n is 16 or more.
def U16.shrn(a: U16, n: Nat) -> U16:
  match n:
    case 0n: a
    case 1n+p: U16.shr(U16.shrn(a, p))

def U16.cmp(a: U16, b: U16) -> Cmp:
  match a b:
    case U16{x} U16{y}: Word.cmp(16n, x, y)

def U16.is_eq(a: U16, b: U16) -> Bool:
  Cmp.is_eq(U16.cmp(a, b))

def U16.is_ne(a: U16, b: U16) -> Bool:
  Bool.not(Cmp.is_eq(U16.cmp(a, b)))

def U16.is_lt(a: U16, b: U16) -> Bool:
  Cmp.is_lt(U16.cmp(a, b))

def U16.is_le(a: U16, b: U16) -> Bool:
  Cmp.is_le(U16.cmp(a, b))

def U16.is_gt(a: U16, b: U16) -> Bool:
  Cmp.is_gt(U16.cmp(a, b))

def U16.is_ge(a: U16, b: U16) -> Bool:
  Cmp.is_ge(U16.cmp(a, b))

def U16.is_zero(a: U16) -> Bool:
  U16.is_eq(a, 0u16)

def U16.is_even(a: U16) -> Bool:
  U16.is_zero(U16.and(a, 1u16))

def U16.min(a: U16, b: U16) -> U16:
  match a b:
    case U16{+x} U16{+y}: Bool.pick(U16, U16.is_lt(a, b), a, b)

def U16.max(a: U16, b: U16) -> U16:
  match a b:
    case U16{+x} U16{+y}: Bool.pick(U16, U16.is_lt(a, b), b, a)

# `hi` wins when `lo` is above it.
def U16.clamp(x: U16, lo: U16, hi: U16) -> U16:
  U16.min(U16.max(x, lo), hi)

# Rounds down, and is 0 for 0.
def U16.log2(+n: U16) -> Nat:
  U16{x} = n
  $Word.log2(16n, x)

def U16.to_nat(a: U16) -> Nat:
  U16{x} = a
  Word.to_nat(16n, x)

def U16.from_nat(n: Nat) -> U16:
  U16{$Word.from_nat(16n, n)}
