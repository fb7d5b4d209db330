# Text as floats, rounded once to the nearest.

# The leading digits, and the rest.
def $Float.split_digits(text: String) -> String & String:
  match text:
    case SNil{}: ("", "")
    case SCon{+c, later}:
      if Char.is_digit(c):
        (digits, rest) = $Float.split_digits(later)
        (SCon{c, digits}, rest)
      else:
        ("", SCon{c, later})

def $Float.drop_first_if(+text: String, present: Bool) -> String:
  String.drop(text, Bool.pick(Nat, present, 1n, 0n))

# Whether the text starts with a minus, and what follows its sign, if it has one.
def $Float.split_sign(+text: String) -> Bool & String:
  +negative = String.starts_with(text, "-")
  (negative, $Float.drop_first_if(text, negative || String.starts_with(text, "+")))

# Reads nothing, or `e` and an integer. That is cut off at 2^60, which no run of digits before it can make up for.
def $Float.read.exponent(text: String) -> Maybe<&2, I64>:
  match text:
    case SNil{}: Some{0i64}
    case SCon{marker, signed}:
      (negative, unsigned) = $Float.split_sign(signed)
      (+digits, rest) = $Float.split_digits(unsigned)
      if Char.is_eq(marker, 'e') && Bool.not(String.is_empty(digits)) && String.is_empty(rest):
        +limit = U64.shln(1u64, 60n)
        +size = U64.to_i64(Maybe.default(&2, U64, $U64.read.up_to(digits, limit), limit))
        Some{Bool.pick(I64, negative, I64.neg(size), size)}
      else:
        None{}

# value / 2^count, to the nearest integer and ties to even. The count is at least 1, and may be past the width.
def $Float.round_off(+value: U64, count: Nat) -> U64:
  +below_half = Nat.sub(count, 1n)
  +halves = value >> below_half
  +below = U64.shr(halves)
  if U64.is_even(halves):
    below
  elif U64.is_eq(halves << below_half, value):
    below + U64.and(below, 1u64)
  else:
    U64.inc(below)

# The bits of the float nearest to 0.ddd * 10^magnitude. The first digit is not 0.
def $Float.nearest(+fraction_bits: Nat, +bias: I64, +digits: String, +magnitude: I64) -> U64:
  # Scale to between 57 and 63 bits: 217706 / 2^16 is log2(10), closely enough.
  +shift = 61i64 - ((magnitude * 217706i64) >> 16n)
  +tens = magnitude - I64.from_nat(String.length(digits))
  +scaled = $Big.scale($Big.append_digits(digits, []), tens + shift, tens)
  +least_exponent = 1i64 - bias
  +exponent = I64.max(I64.from_nat(U64.log2(scaled)) - I64.inc(shift), least_exponent)
  mantissa = $Float.round_off(scaled, I64.to_nat(exponent - I64.from_nat(fraction_bits) + I64.inc(shift)))
  # The hidden bit, and a carry out of the rounding, add themselves to the exponent's field.
  bits = (I64.to_u64(exponent - least_exponent) << fraction_bits) + mantissa
  U64.min(bits, $Float.infinity(fraction_bits, bias))

# No point halfway between two floats has more than 768 digits. Beyond those, it only matters whether all are zeros.
def $Float.significant(+digits: String) -> String:
  all_zeros = String.is_empty(Nat.read.trim(String.drop(digits, 768n)))
  String.take(digits, 768n) ++ Bool.pick(String, all_zeros, "", "1")

# The bits of the float nearest to the integer with these digits, times 10^exponent.
def $Float.from_decimal(fraction_bits: Nat, bias: I64, padded: String, exponent: I64) -> U64:
  +digits = Nat.read.trim(padded)
  +magnitude = I64.from_nat(String.length(digits)) + exponent
  # Every finite binary64 but zero lies between 10^-324 and 10^309.
  if String.is_empty(digits) || I64.is_lt(magnitude, -324i64):
    0u64
  elif I64.is_gt(magnitude, 309i64):
    $Float.infinity(fraction_bits, bias)
  else:
    $Float.nearest(fraction_bits, bias, $Float.significant(digits), magnitude)

def $Float.read.decimal(fraction_bits: Nat, bias: I64, text: String) -> Maybe<&2, U64>:
  (whole, +after_whole) = $Float.split_digits(text)
  (+fraction, rest) = $Float.split_digits($Float.drop_first_if(after_whole, String.starts_with(after_whole, ".")))
  +digits = whole ++ fraction
  match $Float.read.exponent(rest):
    case None{}: None{}
    case Some{exponent}:
      if String.is_empty(digits):
        None{}
      else:
        Some{$Float.from_decimal(fraction_bits, bias, digits, exponent - I64.from_nat(String.length(fraction)))}

def $Float.read.unsigned(+fraction_bits: Nat, bias: I64, +text: String) -> Maybe<&2, U64>:
  if String.eq(text, "inf") || String.eq(text, "infinity"):
    Some{$Float.infinity(fraction_bits, bias)}
  elif String.eq(text, "nan"):
    Some{$Float.infinity(fraction_bits, bias) + U64.shln(1u64, Nat.sub(fraction_bits, 1n))}
  else:
    $Float.read.decimal(fraction_bits, bias, text)

def $Float.read(+fraction_bits: Nat, +bias: I64, text: String) -> Maybe<&2, U64>:
  (negative, unsigned) = $Float.split_sign(String.to_lower(String.trim_start(text)))
  sign = Bool.pick(U64, negative, $Float.sign_bit(fraction_bits, bias), 0u64)
  Maybe.map(&2, U64, U64, U64.or(sign), $Float.read.unsigned(fraction_bits, bias, unsigned))

def $run.F32.read(s: String) -> Maybe<&2, F32>:
  Maybe.map(&2, U64, F32, bits => $F32.from_bits(U64.to_u32(bits)), $Float.read(23n, 127i64, s))

def $run.F64.read(s: String) -> Maybe<&2, F64>:
  Maybe.map(&2, U64, F64, $F64.from_bits, $Float.read(52n, 1023i64, s))
