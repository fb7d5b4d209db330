# Arithmetic modulo 2^n on words of n bits, least significant first. It is the model of every integer type.

def Word.zero(n: Nat) -> Word(n):
  match n:
    case 0n: WNil{}
    case 1n+p: WCon{False{}, Word.zero(p)}

def Word.not(n: Nat, w: Word(n)) -> Word(n):
  match n w:
    case 0n _: WNil{}
    case 1n+p WCon{b, t}: WCon{Bool.not(b), Word.not(p, t)}

def Word.and(n: Nat, a: Word(n), b: Word(n)) -> Word(n):
  match n a b:
    case 0n _ _: WNil{}
    case 1n+p WCon{x, s} WCon{y, t}: WCon{Bool.and(x, y), Word.and(p, s, t)}

def Word.or(n: Nat, a: Word(n), b: Word(n)) -> Word(n):
  match n a b:
    case 0n _ _: WNil{}
    case 1n+p WCon{x, s} WCon{y, t}: WCon{Bool.or(x, y), Word.or(p, s, t)}

def Word.xor(n: Nat, a: Word(n), b: Word(n)) -> Word(n):
  match n a b:
    case 0n _ _: WNil{}
    case 1n+p WCon{x, s} WCon{y, t}: WCon{Bool.xor(x, y), Word.xor(p, s, t)}

# Shifts c in at the bottom, and drops the top bit.
def Word.shl.put(n: Nat, c: Bool, w: Word(n)) -> Word(n):
  match n w:
    case 0n _: WNil{}
    case 1n+p WCon{b, t}: WCon{c, Word.shl.put(p, b, t)}

# Doubles.
def Word.shl(n: Nat, w: Word(n)) -> Word(n):
  match n w:
    case 0n _: WNil{}
    case 1n+p WCon{b, t}: WCon{False{}, Word.shl.put(p, b, t)}

def Word.shl.out.con(-p: Nat, c: Bool, r: Bool & Word(p)) -> Bool & Word(1n+p):
  (out, w) = r
  (out, WCon{c, w})

# Shifts c in at the bottom, and also gives the bit that leaves at the top.
def Word.shl.out(n: Nat, c: Bool, w: Word(n)) -> Bool & Word(n):
  match n w:
    case 0n _: (c, WNil{})
    case 1n+p WCon{b, t}: Word.shl.out.con(p, c, Word.shl.out(p, b, t))

# Adds a clear top bit.
def Word.shr.pad(n: Nat, w: Word(n)) -> Word(1n+n):
  match n w:
    case 0n _: WCon{False{}, w}
    case 1n+p WCon{b, t}: WCon{b, Word.shr.pad(p, t)}

# Halves.
def Word.shr(n: Nat, w: Word(n)) -> Word(n):
  match n w:
    case 0n _: WNil{}
    case 1n+p WCon{_, t}: Word.shr.pad(p, t)

def Word.inc(n: Nat, w: Word(n)) -> Word(n):
  match n w:
    case 0n _: WNil{}
    case 1n+p WCon{False{}, t}: WCon{True{}, t}
    case 1n+p WCon{True{}, t}: WCon{False{}, Word.inc(p, t)}

def Word.adc.con(p: Nat, at: Word(p), bt: Word(p), f: Bool, sk: Bool & Bool) -> Word(1n+p):
  (sum, carry) = sk
  WCon{sum, Word.adc(p, at, bt, f, carry)}

# a + b + c, with b complemented if f.
def Word.adc(n: Nat, a: Word(n), b: Word(n), f: Bool, c: Bool) -> Word(n):
  match n a b f:
    case 0n _ _ _: WNil{}
    case 1n+p WCon{x, s} WCon{y, t} False{}: Word.adc.con(p, s, t, False{}, Bool.full_add(x, y, c))
    case 1n+p WCon{x, s} WCon{y, t} True{}: Word.adc.con(p, s, t, True{}, Bool.full_add(x, Bool.not(y), c))

def Word.add(n: Nat, a: Word(n), b: Word(n)) -> Word(n):
  Word.adc(n, a, b, False{}, False{})

def Word.sub(n: Nat, a: Word(n), b: Word(n)) -> Word(n):
  Word.adc(n, a, b, True{}, True{})

# acc + a * b, by shifting and adding.
def Word.mul.go(+n: Nat, m: Nat, a: Word(m), +b: Word(n), acc: Word(n)) -> Word(n):
  match m a:
    case 0n _: acc
    case 1n+p WCon{False{}, s}: Word.mul.go(n, p, s, Word.shl(n, b), acc)
    case 1n+p WCon{True{}, s}: Word.mul.go(n, p, s, Word.shl(n, b), Word.add(n, acc, b))

def Word.mul(+n: Nat, a: Word(n), b: Word(n)) -> Word(n):
  Word.mul.go(n, n, a, b, Word.zero(n))

# The order t of the higher bits decides, unless they are equal.
def Word.cmp.fin(ab: Bool, bb: Bool, t: Cmp) -> Cmp:
  match t:
    case LT{}: LT{}
    case EQ{}: Bool.cmp(ab, bb)
    case GT{}: GT{}

# Unsigned order.
def Word.cmp(n: Nat, a: Word(n), b: Word(n)) -> Cmp:
  match n a b:
    case 0n _ _: EQ{}
    case 1n+p WCon{x, s} WCon{y, t}: Word.cmp.fin(x, y, Word.cmp(p, s, t))

def Word.to_nat(n: Nat, w: Word(n)) -> Nat:
  match n w:
    case 0n _: 0n
    case 1n+p WCon{False{}, t}: Nat.double(Word.to_nat(p, t))
    case 1n+p WCon{True{}, t}: 1n+Nat.double(Word.to_nat(p, t))

def $Word.add_comm.step(p: Nat, s: Word(p), t: Word(p), -sum: Bool, carry: Bool)
  -> {WCon{sum, Word.adc(p, s, t, False{}, carry)} == WCon{sum, Word.adc(p, t, s, False{}, carry)} : Word(1n+p)}:
  %Word.add_comm.go(p, s, t, carry) : {WCon{sum, Word.adc(p, s, t, False{}, carry)} == WCon{sum, _} : Word(1n+p)};
  {==}

def Word.add_comm.go(n: Nat, a: Word(n), b: Word(n), c: Bool)
  -> {Word.adc(n, a, b, False{}, c) == Word.adc(n, b, a, False{}, c) : Word(n)}:
  match n a b c:
    case 0n _ _ _: {==}
    case 1n+p WCon{False{}, s} WCon{False{}, t} False{}: $Word.add_comm.step(p, s, t, False{}, False{})
    case 1n+p WCon{False{}, s} WCon{False{}, t} True{}: $Word.add_comm.step(p, s, t, True{}, False{})
    case 1n+p WCon{False{}, s} WCon{True{}, t} False{}: $Word.add_comm.step(p, s, t, True{}, False{})
    case 1n+p WCon{False{}, s} WCon{True{}, t} True{}: $Word.add_comm.step(p, s, t, False{}, True{})
    case 1n+p WCon{True{}, s} WCon{False{}, t} False{}: $Word.add_comm.step(p, s, t, True{}, False{})
    case 1n+p WCon{True{}, s} WCon{False{}, t} True{}: $Word.add_comm.step(p, s, t, False{}, True{})
    case 1n+p WCon{True{}, s} WCon{True{}, t} False{}: $Word.add_comm.step(p, s, t, False{}, True{})
    case 1n+p WCon{True{}, s} WCon{True{}, t} True{}: $Word.add_comm.step(p, s, t, True{}, True{})

def Word.add_comm(n: Nat, a: Word(n), b: Word(n)) -> {Word.add(n, a, b) == Word.add(n, b, a) : Word(n)}:
  Word.add_comm.go(n, a, b, False{})
