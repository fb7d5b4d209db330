# Natural numbers. The unary definitions are for proofs: a run uses machine arithmetic.

def Nat.double(n: Nat) -> Nat:
  match n:
    case 0n: 0n
    case 1n+p: 2n+Nat.double(p)

def Nat.add(a: Nat, b: Nat) -> Nat:
  match a:
    case 0n: b
    case 1n+p: 1n+Nat.add(p, b)

# Stops at 0.
def Nat.sub(a: Nat, b: Nat) -> Nat:
  match a b:
    case 0n 0n: 0n
    case 0n 1n+q: 0n
    case 1n+p 0n: 1n+p
    case 1n+p 1n+q: Nat.sub(p, q)

def Nat.mul(a: Nat, +b: Nat) -> Nat:
  match a:
    case 0n: 0n
    case 1n+p: Nat.add(b, Nat.mul(p, b))

# 0 to the 0 is 1.
def Nat.pow(+a: Nat, b: Nat) -> Nat:
  match b:
    case 0n: 1n
    case 1n+p: Nat.mul(a, Nat.pow(a, p))

# Counts n down, with quotient d and remainder r so far. The divisor is 1 + m + r throughout.
def Nat.divmod.go(n: Nat, m: Nat, d: Nat, r: Nat) -> Nat & Nat:
  match n m:
    case 0n _: (d, r)
    case 1n+p 0n: Nat.divmod.go(p, r, 1n+d, 0n)
    case 1n+p 1n+q: Nat.divmod.go(p, q, d, 1n+r)

# The quotient and the remainder. By zero, `(0n, a)`.
def Nat.divmod(a: Nat, b: Nat) -> Nat & Nat:
  match b:
    case 0n: (0n, a)
    case 1n+q: Nat.divmod.go(a, q, 0n, 0n)

def $run.Nat.divmod(+a: Nat, +b: Nat) -> Nat & Nat:
  (Nat.div(a, b), Nat.mod(a, b))

def Nat.div.fin(qr: Nat & Nat) -> Nat:
  (q, _) = qr
  q

# By zero, 0.
def Nat.div(a: Nat, b: Nat) -> Nat:
  Nat.div.fin(Nat.divmod(a, b))

def Nat.mod.fin(qr: Nat & Nat) -> Nat:
  (_, r) = qr
  r

# By zero, `a`.
def Nat.mod(a: Nat, b: Nat) -> Nat:
  Nat.mod.fin(Nat.divmod(a, b))

def Nat.cmp(a: Nat, b: Nat) -> Cmp:
  match a b:
    case 0n 0n: EQ{}
    case 0n 1n+q: LT{}
    case 1n+p 0n: GT{}
    case 1n+p 1n+q: Nat.cmp(p, q)

def Nat.is_eq(a: Nat, b: Nat) -> Bool:
  Cmp.is_eq(Nat.cmp(a, b))

def Nat.is_ne(a: Nat, b: Nat) -> Bool:
  Bool.not(Cmp.is_eq(Nat.cmp(a, b)))

def Nat.is_lt(a: Nat, b: Nat) -> Bool:
  Cmp.is_lt(Nat.cmp(a, b))

def Nat.is_le(a: Nat, b: Nat) -> Bool:
  Cmp.is_le(Nat.cmp(a, b))

def Nat.is_gt(a: Nat, b: Nat) -> Bool:
  Cmp.is_gt(Nat.cmp(a, b))

def Nat.is_ge(a: Nat, b: Nat) -> Bool:
  Cmp.is_ge(Nat.cmp(a, b))

def Nat.min(+a: Nat, +b: Nat) -> Nat:
  match a b:
    case 0n _: 0n
    case 1n+p 0n: 0n
    case 1n+p 1n+q: 1n+Nat.min(p, q)

def Nat.max(+a: Nat, +b: Nat) -> Nat:
  match a b:
    case 0n _: b
    case 1n+p 0n: 1n+p
    case 1n+p 1n+q: 1n+Nat.max(p, q)

def Nat.ge_refl(a: Nat) -> {Nat.is_ge(a, a) == True{} : Bool}:
  match a:
    case 0n: {==}
    case 1n+p: Nat.ge_refl(p)

def Nat.max_ge_l(+a: Nat, +b: Nat) -> {Nat.is_ge(Nat.max(a, b), a) == True{} : Bool}:
  match a b:
    case 0n 0n: {==}
    case 0n 1n+q: {==}
    case 1n+p 0n: Nat.ge_refl(p)
    case 1n+p 1n+q: Nat.max_ge_l(p, q)

def Nat.max_ge_r(+a: Nat, +b: Nat) -> {Nat.is_ge(Nat.max(a, b), b) == True{} : Bool}:
  match a b:
    case 0n _: Nat.ge_refl(b)
    case 1n+p 0n: {==}
    case 1n+p 1n+q: Nat.max_ge_r(p, q)
