# Floats as text. The arithmetic is exact and written in Bend, so every back end gives the same digits.
# A format is named by the width of its fraction and the bias of its exponent.

def $Float.infinity(fraction_bits: Nat, bias: I64) -> U64:
  I64.to_u64(I64.inc(I64.shl(bias))) << fraction_bits

def $Float.sign_bit(fraction_bits: Nat, bias: I64) -> U64:
  I64.to_u64(I64.shl(I64.inc(bias))) << fraction_bits

# The digits with a point after the first `whole` of them, unless none follows it.
def $Float.with_point(+digits: String, +whole: Nat) -> String:
  +length = String.length(digits)
  if Nat.is_le(length, whole):
    digits ++ String.repeat("0", Nat.sub(whole, length))
  else:
    String.take(digits, whole) ++ "." ++ String.drop(digits, whole)

# Writes d.ddd * 10^exponent.
def $Float.lay_out(digits: String, +exponent: I64) -> String:
  if I64.is_gt(exponent, 20i64):
    $Float.with_point(digits, 1n) ++ "e+" ++ I64.show(exponent)
  elif I64.is_ge(exponent, 0i64):
    $Float.with_point(digits, I64.to_nat(I64.inc(exponent)))
  elif I64.is_ge(exponent, -6i64):
    $Float.with_point(String.repeat("0", I64.to_nat(I64.neg(exponent))) ++ digits, 1n)
  else:
    $Float.with_point(digits, 1n) ++ "e" ++ I64.show(exponent)

# value / unit, to the nearest integer and ties to even.
def $Float.round_to(+value: U64, +unit: U64) -> U64:
  +below = value / unit
  match U64.cmp(value % unit, U64.shr(unit)):
    case LT{}: below
    case EQ{}: below + U64.and(below, 1u64)
    case GT{}: U64.inc(below)

# Rounds the value to a multiple of `unit`, then of a tenth of that, and so on, until the result lies from `least` to
# `most`. Gives the multiple. Seventeen digits always suffice.
def $Float.shortest(fuel: Nat, +value: U64, +unit: U64, +least: U64, +most: U64) -> U64:
  match fuel:
    case 0n: $Float.round_to(value, unit)
    case 1n+p:
      +digits = $Float.round_to(value, unit)
      if U64.is_le(least, digits * unit) && U64.is_le(digits * unit, most):
        digits
      else:
        $Float.shortest(p, value, unit / 10u64, least, most)

# That of mantissa * 2^exponent, or one less: 78913 / 2^18 is log10(2), closely enough for every binary64.
def $Float.decimal_exponent(mantissa: U64, exponent: I64) -> I64:
  ((I64.from_nat(U64.log2(mantissa)) + exponent) * 78913i64) >> 18n

# Shows mantissa * 2^exponent, which is not zero. The next float down is half as far away as the next one up if
# `lopsided`.
def $Float.show.finite(+mantissa: U64, +exponent: I64, lopsided: Bool) -> String:
  +estimate = $Float.decimal_exponent(mantissa, exponent)
  # Scale to 18 or 19 digits: the value, and the points halfway to its neighbours, each counted in quarters.
  +tens = 17i64 - estimate
  +twos = exponent - 2i64 + tens
  +quarters = mantissa << 2n
  +value = $Big.scale($Big.from_u64(quarters), twos, tens)
  below = $Big.scale($Big.from_u64(quarters - Bool.pick(U64, lopsided, 1u64, 2u64)), twos, tens)
  above = $Big.scale($Big.from_u64(quarters + 2u64), twos, tens)
  # A halfway point reads back as the neighbour whose mantissa is even.
  +odd = U64.and(mantissa, 1u64)
  +longer = U64.is_ge(value, 2000000000000000000u64)
  first_place = Bool.pick(U64, longer, 2000000000000000000u64, 200000000000000000u64)
  +digits = $Float.shortest(16n, value, first_place, below + odd, above - odd)
  +decimal_exponent = Bool.pick(I64, longer, I64.inc(estimate), estimate)
  # Only one digit rounded up to ten can end in 0: any other such result would have been found a digit sooner.
  if U64.is_eq(digits, 10u64):
    $Float.lay_out("1", I64.inc(decimal_exponent))
  else:
    $Float.lay_out(U64.show(digits), decimal_exponent)

def $Float.show.unsigned(+fraction_bits: Nat, +bias: I64, +bits: U64) -> String:
  +hidden_bit = U64.shln(1u64, fraction_bits)
  +fraction = bits % hidden_bit
  +biased = U64.to_i64(bits >> fraction_bits)
  +exponent = I64.max(biased, 1i64) - bias - I64.from_nat(fraction_bits)
  if U64.is_zero(bits):
    "0"
  elif U64.is_eq(bits, $Float.infinity(fraction_bits, bias)):
    "inf"
  elif I64.is_zero(biased):
    $Float.show.finite(fraction, exponent, False{})
  else:
    $Float.show.finite(hidden_bit + fraction, exponent, U64.is_zero(fraction) && I64.is_gt(biased, 1i64))

def $Float.show(+fraction_bits: Nat, +bias: I64, +bits: U64) -> String:
  +magnitude = bits % $Float.sign_bit(fraction_bits, bias)
  if U64.is_gt(magnitude, $Float.infinity(fraction_bits, bias)):
    "nan"
  else:
    Bool.pick(String, U64.is_eq(magnitude, bits), "", "-") ++ $Float.show.unsigned(fraction_bits, bias, magnitude)

def $run.F32.show(+a: F32) -> String:
  $Float.show(23n, 127i64, U32.to_u64(F32.bits(a)))

def $run.F64.show(+a: F64) -> String:
  $Float.show(52n, 1023i64, F64.bits(a))
