# IEEE 754 binary64. The laws are machine operations, which the checker never computes, even on literals.

law F64.add:
  for a: F64
  for b: F64
  F64

law F64.sub:
  for a: F64
  for b: F64
  F64

law F64.mul:
  for a: F64
  for b: F64
  F64

law F64.div:
  for a: F64
  for b: F64
  F64

# As C's `fmod`: it has the sign of `a`.
law F64.mod:
  for a: F64
  for b: F64
  F64

law F64.pow:
  for a: F64
  for b: F64
  F64

# The angle of the point whose y is `a` and whose x is `b`.
law F64.atan2:
  for a: F64
  for b: F64
  F64

# Flips the sign bit, also of a zero.
law F64.neg:
  for a: F64
  F64

law F64.abs:
  for a: F64
  F64

law F64.sqrt:
  for a: F64
  F64

law F64.floor:
  for a: F64
  F64

law F64.ceil:
  for a: F64
  F64

law F64.trunc:
  for a: F64
  F64

law F64.exp:
  for a: F64
  F64

# The natural logarithm.
law F64.log:
  for a: F64
  F64

law F64.log2:
  for a: F64
  F64

law F64.log10:
  for a: F64
  F64

law F64.sin:
  for a: F64
  F64

law F64.cos:
  for a: F64
  F64

law F64.tan:
  for a: F64
  F64

law F64.asin:
  for a: F64
  F64

law F64.acos:
  for a: F64
  F64

law F64.atan:
  for a: F64
  F64

law F64.sinh:
  for a: F64
  F64

law F64.cosh:
  for a: F64
  F64

law F64.tanh:
  for a: F64
  F64

# The two zeros are equal, and a NaN is equal to nothing.
law F64.is_eq:
  for a: F64
  for b: F64
  Bool

# The only comparison that is true of a NaN.
law F64.is_ne:
  for a: F64
  for b: F64
  Bool

law F64.is_lt:
  for a: F64
  for b: F64
  Bool

law F64.is_le:
  for a: F64
  for b: F64
  Bool

law F64.is_gt:
  for a: F64
  for b: F64
  Bool

law F64.is_ge:
  for a: F64
  for b: F64
  Bool

# `a * b + c`, rounded once.
law F64.fma:
  for a: F64
  for b: F64
  for c: F64
  F64

# `exp(a) - 1`, accurate also near 0.
law F64.expm1:
  for a: F64
  F64

# `log(1 + a)`, accurate also near 0.
law F64.log1p:
  for a: F64
  F64

# The error function.
law F64.erf:
  for a: F64
  F64

# The nearest whole number, and the even one of two.
law F64.rint:
  for a: F64
  F64

# The lesser. A NaN wins, and -0 is less than 0.
law F64.minimum:
  for a: F64
  for b: F64
  F64

# The greater. A NaN wins, and 0 is greater than -0.
law F64.maximum:
  for a: F64
  for b: F64
  F64

# The order of sorting: by value, with -0 before 0 and every NaN last.
law F64.is_before:
  for a: F64
  for b: F64
  Bool

def F64.is_nan(a: F64) -> Bool:
  +x = a
  F64.is_ne(x, x)

# Neither infinite nor NaN.
def F64.is_finite(a: F64) -> Bool:
  F64.is_le(F64.abs(a), 1.7976931348623157e308f64)

# The IEEE 754 encoding.
law F64.bits:
  for a: F64
  U64

law $F64.from_bits:
  for bits: U64
  F64

# The value rounded to the fewest decimal digits that read back as it.
law F64.show:
  for +a: F64
  String

# The F64 nearest to a decimal such as `-1.5e3`; also reads `inf`, `infinity` and `nan`.
law F64.read:
  for s: String
  Maybe<&2, F64>

# NaN if either is, and `b` if they are equal.
def F64.min(a: F64, b: F64) -> F64:
  +x = a
  +y = b
  Bool.pick(F64, F64.is_lt(x, y) || F64.is_ne(x, x), x, y)

# NaN if either is, and `a` if they are equal.
def F64.max(a: F64, b: F64) -> F64:
  +x = a
  +y = b
  Bool.pick(F64, F64.is_lt(x, y) || F64.is_ne(y, y), y, x)

def F64.clamp(x: F64, lo: F64, hi: F64) -> F64:
  F64.min(F64.max(x, lo), hi)

# The point at `t` on the line that has `a` at 0 and `b` at 1.
def F64.lerp(a: F64, b: F64, t: F64) -> F64:
  +start = a
  F64.add(start, F64.mul(F64.sub(b, start), t))

def F64.square(a: F64) -> F64:
  +x = a
  F64.mul(x, x)

# The length of the vector (a, b). Where a square would overflow or vanish, both are scaled by 2^600 first.
def F64.hypot(a: F64, b: F64) -> F64:
  +x = F64.abs(a)
  +y = F64.abs(b)
  +larger = F64.max(x, y)
  upward = Bool.pick(F64, F64.is_lt(larger, 1.0e-150f64), 4.149515568880993e180f64, 1.0f64)
  +scale = Bool.pick(F64, F64.is_gt(larger, 1.0e150f64), 2.409919865102884e-181f64, upward)
  F64.div(F64.sqrt(F64.add(F64.square(F64.mul(x, scale)), F64.square(F64.mul(y, scale)))), scale)

# A half rounds up: -2.5 gives -2.
def F64.round(a: F64) -> F64:
  +x = a
  +below = F64.floor(x)
  Bool.pick(F64, F64.is_ge(F64.sub(x, below), 0.5f64), F64.add(below, 1.0f64), below)

def F64.pi() -> F64:
  3.141592653589793f64

# Exact for every Nat that a run can hold.
def F64.from_nat(n: Nat) -> F64:
  U64.to_f64(U64.from_nat(n))

# Rounds toward zero, and saturates at 2^48 - 1, the greatest Nat that a run can hold. NaN gives 0n.
def F64.to_nat(a: F64) -> Nat:
  U64.to_nat(U64.min(F64.to_u64(a), 281474976710655u64))
