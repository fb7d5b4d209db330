# Nat and U32 as decimal text. A reader takes one or more ASCII digits and nothing else.

# The remainder as a digit, and the quotient.
def Nat.show.put(qr: Nat & Nat) -> Char & Nat:
  (q, r) = qr
  (Chr{U32.from_nat(Nat.add(48n, r))}, q)

def Nat.show.fin(g: Nat, acc: String, dq: Char & Nat) -> String:
  match dq:
    case (digit, 0n): SCon{digit, acc}
    case (digit, 1n+p): Nat.show.go(g, 1n+p, SCon{digit, acc})

# Puts the digits of n before acc, with f as fuel.
def Nat.show.go(f: Nat, n: Nat, acc: String) -> String:
  match f:
    case 0n: acc
    case 1n+g: Nat.show.fin(g, acc, Nat.show.put(Nat.divmod(n, 10n)))

# The digits, without the `n` of a literal.
def Nat.show(n: Nat) -> String:
  +value = n
  Nat.show.fin(value, "", Nat.show.put(Nat.divmod(value, 10n)))

# Drops leading zeros.
def Nat.read.trim(s: String) -> String:
  match s:
    case SNil{}: ""
    case SCon{'0', t}: Nat.read.trim(t)
    case SCon{c, t}: SCon{c, t}

def $run.Nat.read.trim(s: String) -> String:
  match s:
    case SNil{}: ""
    case SCon{+c, t}:
      if Char.is_eq(c, '0'):
        $run.Nat.read.trim(t)
      else:
        SCon{c, t}

# Whether digits with no leading zero stand for at most 2^48-1.
def Nat.read.fits(+s: String) -> Bool:
  +length = String.length(s)
  Nat.is_lt(length, 15n) || (Nat.is_eq(length, 15n) && String.is_le(s, "281474976710655"))

def Nat.read.if(t: String, acc: Nat, d: U32, ok: Bool) -> Maybe<&2, Nat>:
  match ok:
    case False{}: None{}
    case True{}: Nat.read.go(t, Nat.add(Nat.mul(acc, 10n), U32.to_nat(d)))

def Nat.read.go(s: String, +acc: Nat) -> Maybe<&2, Nat>:
  match s:
    case SNil{}: Some{acc}
    case SCon{Chr{x}, t}:
      +digit = U32.sub(x, 48)
      Nat.read.if(t, acc, digit, U32.is_lt(digit, 10))

def Nat.read.gate(+s: String, ok: Bool) -> Maybe<&2, Nat>:
  match ok:
    case False{}: None{}
    case True{}: Nat.read.go(s, 0n)

# None above 2^48-1, in the checker too.
def Nat.read(s: String) -> Maybe<&2, Nat>:
  match s:
    case SNil{}: None{}
    case SCon{c, t}:
      +digits = Nat.read.trim(s)
      Nat.read.gate(digits, Nat.read.fits(digits))

def U32.show.fin(g: Nat, acc: String, +n: U32, z: Bool) -> String:
  match z:
    case False{}: U32.show.go(g, U32.div(n, 10), SCon{Chr{U32.add(48, U32.mod(n, 10))}, acc})
    case True{}: acc

# Puts at most f digits of n before acc.
def U32.show.go(f: Nat, +n: U32, acc: String) -> String:
  match f:
    case 0n: acc
    case 1n+g: U32.show.fin(g, acc, n, U32.is_zero(n))

def U32.show.if(a: U32, z: Bool) -> String:
  match z:
    case False{}: U32.show.go(10n, a, "")
    case True{}: "0"

def U32.show(a: U32) -> String:
  +value = a
  U32.show.if(value, U32.is_zero(value))

def U32.read.if(t: String, n: U32, ok: Bool) -> Maybe<&2, U32>:
  match ok:
    case False{}: None{}
    case True{}: U32.read.go(t, n)

# Dividing by ten gives acc back only if the character was a digit and nothing wrapped.
def U32.read.go(s: String, +acc: U32) -> Maybe<&2, U32>:
  match s:
    case SNil{}: Some{acc}
    case SCon{Chr{x}, t}:
      +n = U32.add(U32.mul(acc, 10), U32.sub(x, 48))
      U32.read.if(t, n, U32.is_eq(U32.div(n, 10), acc))

# None above 2^32-1.
def U32.read(s: String) -> Maybe<&2, U32>:
  match s:
    case SNil{}: None{}
    case SCon{c, t}: U32.read.go(s, 0)
