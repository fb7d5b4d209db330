# The index `i + d` on an axis of extent `n`, where it may fall off either end. On an empty axis it is 0.

# Whether `i + d` is on the axis, by tests that the compiler can take out of a loop. A false answer is always safe.
def $Index.is_inside(+i: U32, d: I32, +n: U32) -> Bool:
  U32.is_lt(i + I32.to_u32(d), U32.min(n, 2147483648)) && U32.is_lt(i, 2147483648)

# The axis is periodic.
def Index.wrap(+i: U32, +d: I32, +n: U32) -> U32:
  if $Index.is_inside(i, d, n):
    i + I32.to_u32(d)
  else:
    +extent = U32.to_i64(U32.max(n, 1))
    +rest = (U32.to_i64(i) + I32.to_i64(d)) % extent
    I64.to_u32(Bool.pick(I64, I64.is_lt(rest, 0i64), rest + extent, rest))

# It is held at the nearer end.
def Index.clamp(+i: U32, +d: I32, +n: U32) -> U32:
  if $Index.is_inside(i, d, n):
    i + I32.to_u32(d)
  else:
    I64.to_u32(I64.max(I64.min(U32.to_i64(i) + I32.to_i64(d), U32.to_i64(n) - 1i64), 0i64))
