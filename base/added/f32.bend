# More operations on an F32. The laws are machine operations, which the checker never computes.

# `a * b + c`, rounded once.
law F32.fma:
  for a: F32
  for b: F32
  for c: F32
  F32

# `exp(a) - 1`, accurate also near 0.
law F32.expm1:
  for a: F32
  F32

# `log(1 + a)`, accurate also near 0.
law F32.log1p:
  for a: F32
  F32

# The error function.
law F32.erf:
  for a: F32
  F32

# The nearest whole number, and the even one of two.
law F32.rint:
  for a: F32
  F32

# The lesser. A NaN wins, and -0 is less than 0.
law F32.minimum:
  for a: F32
  for b: F32
  F32

# The greater. A NaN wins, and 0 is greater than -0.
law F32.maximum:
  for a: F32
  for b: F32
  F32

# The order of sorting: by value, with -0 before 0 and every NaN last.
law F32.is_before:
  for a: F32
  for b: F32
  Bool

def F32.is_nan(a: F32) -> Bool:
  +x = a
  F32.is_ne(x, x)

# Neither infinite nor NaN.
def F32.is_finite(a: F32) -> Bool:
  F32.is_le(F32.abs(a), 3.4028235e38)
