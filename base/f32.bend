# IEEE 754 binary32. The laws are machine operations, which the checker never computes, even on literals.

law F32.add:
  for a: F32
  for b: F32
  F32

law F32.sub:
  for a: F32
  for b: F32
  F32

law F32.mul:
  for a: F32
  for b: F32
  F32

law F32.div:
  for a: F32
  for b: F32
  F32

# As C's `fmod`: it has the sign of `a`.
law F32.mod:
  for a: F32
  for b: F32
  F32

law F32.pow:
  for a: F32
  for b: F32
  F32

# The angle of the point whose y is `a` and whose x is `b`.
law F32.atan2:
  for a: F32
  for b: F32
  F32

# Flips the sign bit, also of a zero.
law F32.neg:
  for a: F32
  F32

law F32.abs:
  for a: F32
  F32

law F32.sqrt:
  for a: F32
  F32

law F32.floor:
  for a: F32
  F32

law F32.ceil:
  for a: F32
  F32

law F32.trunc:
  for a: F32
  F32

law F32.exp:
  for a: F32
  F32

# The natural logarithm.
law F32.log:
  for a: F32
  F32

law F32.log2:
  for a: F32
  F32

law F32.log10:
  for a: F32
  F32

law F32.sin:
  for a: F32
  F32

law F32.cos:
  for a: F32
  F32

law F32.tan:
  for a: F32
  F32

law F32.asin:
  for a: F32
  F32

law F32.acos:
  for a: F32
  F32

law F32.atan:
  for a: F32
  F32

law F32.sinh:
  for a: F32
  F32

law F32.cosh:
  for a: F32
  F32

law F32.tanh:
  for a: F32
  F32

# The two zeros are equal, and a NaN is equal to nothing.
law F32.is_eq:
  for a: F32
  for b: F32
  Bool

# The only comparison that is true of a NaN.
law F32.is_ne:
  for a: F32
  for b: F32
  Bool

law F32.is_lt:
  for a: F32
  for b: F32
  Bool

law F32.is_le:
  for a: F32
  for b: F32
  Bool

law F32.is_gt:
  for a: F32
  for b: F32
  Bool

law F32.is_ge:
  for a: F32
  for b: F32
  Bool

# Truncates. It is 0 for NaN, for a negative number and from 2^32 up.
law F32.to_u32:
  for a: F32
  U32

# The IEEE 754 encoding.
law F32.bits:
  for a: F32
  U32

law $F32.from_bits:
  for bits: U32
  F32

# The value rounded to the fewest decimal digits that read back as it.
law F32.show:
  for +a: F32
  String

# The F32 nearest to a decimal such as `-1.5e3`; also reads `inf`, `infinity` and `nan`.
law F32.read:
  for s: String
  Maybe<&2, F32>

# `b` if either is NaN or they are equal.
def F32.min(a: F32, b: F32) -> F32:
  match a b:
    case F32{+x} F32{+y}: Bool.pick(F32, F32.is_lt(a, b), a, b)

# `a` if either is NaN or they are equal.
def F32.max(a: F32, b: F32) -> F32:
  match a b:
    case F32{+x} F32{+y}: Bool.pick(F32, F32.is_lt(a, b), b, a)

def F32.clamp(x: F32, lo: F32, hi: F32) -> F32:
  F32.min(F32.max(x, lo), hi)

# The point at `t` on the line that has `a` at 0 and `b` at 1.
def F32.lerp(a: F32, b: F32, t: F32) -> F32:
  F32{x} = a
  $run.F32.lerp(a, b, t)

def $run.F32.lerp(+a: F32, b: F32, t: F32) -> F32:
  F32.add(a, F32.mul(F32.sub(b, a), t))

def F32.square(a: F32) -> F32:
  F32{x} = a
  $run.F32.square(a)

def $run.F32.square(+a: F32) -> F32:
  F32.mul(a, a)

# The length of the vector (a, b). It overflows where the squares do.
def F32.hypot(a: F32, b: F32) -> F32:
  match a b:
    case F32{x} F32{y}: $run.F32.hypot(a, b)

def $run.F32.hypot(+a: F32, +b: F32) -> F32:
  F32.sqrt(F32.add(F32.mul(a, a), F32.mul(b, b)))

# A half rounds up: -2.5 gives -2.
def F32.round(a: F32) -> F32:
  F32.floor(F32.add(a, 0.5))

def F32.pi() -> F32:
  3.141592653589793

# The nearest F32.
def F32.from_nat(n: Nat) -> F32:
  U64.to_f32(U64.from_nat(n))

def F32.to_nat(a: F32) -> Nat:
  U32.to_nat(F32.to_u32(a))
