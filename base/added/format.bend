# Numbers and padding as Python's `format` writes them. A float is rounded from its exact value, ties to even.

# No F64 has a digit other than 0 so far after its first, or after the point.
def $Format.most_places() -> U32:
  1100

def $Format.repeat(c: Char, count: Nat) -> String:
  String.repeat(SCon{c, ""}, count)

# x * 10^tens, for a finite x without a sign, to the nearest whole number.
def $Format.digits(x: F64, +tens: I64) -> String:
  (mantissa, twos) = $Format.parts(x)
  $Big.show($Big.round($Big.from_u64(mantissa), twos + tens, tens))

# The mantissa and the exponent of two.
def $Format.parts(x: F64) -> U64 & I64:
  +bits = F64.bits(x)
  +biased = U64.max(bits >> 52n, 1u64)
  (bits - ((biased - 1u64) << 52n), U64.to_i64(biased) - 1075i64)

# The first digit and so many after it, and the first's power of ten.
def $Format.significant(+x: F64, +precision: U32) -> String & I64:
  (+mantissa, twos) = $Format.parts(x)
  +places = U32.min(precision, $Format.most_places())
  +tens = Bool.pick(I64, U64.is_zero(mantissa), 0i64, $Float.decimal_exponent(mantissa, twos))
  +digits = $Format.digits(x, U32.to_i64(places) - tens)
  if Nat.is_gt(String.length(digits), 1n+U32.to_nat(places)):
    (Format.left($Format.digits(x, U32.to_i64(places) - tens - 1i64), precision + 1, '0'), I64.inc(tens))
  else:
    (Format.left(digits, precision + 1, '0'), tens)

def $Format.with_exponent(digits: String, +tens: I64) -> String:
  $Float.with_point(digits, 1n) ++ "e" ++ Format.zeros(Format.plus(I64.show(tens)), 3)

def $Format.float(+x: F64, finite: F64 -> String) -> String:
  +sign = Bool.pick(String, I64.is_lt(U64.to_i64(F64.bits(x)), 0i64), "-", "")
  if F64.is_nan(x):
    "nan"
  elif F64.is_finite(x):
    sign ++ finite(F64.abs(x))
  else:
    sign ++ "inf"

# The format `f`: so many digits after the point.
def Format.fixed(x: F64, +precision: U32) -> String:
  $Format.float(x, size =>
    +places = U32.min(precision, $Format.most_places())
    +digits = Format.right($Format.digits(size, U32.to_i64(places)), places + 1, '0')
    pointed = $Float.with_point(digits, Nat.sub(String.length(digits), U32.to_nat(places)))
    pointed ++ $Format.repeat('0', U32.to_nat(precision - places)))

# The format `e`: one digit, so many after the point, and an exponent of at least two.
def Format.exponent(x: F64, precision: U32) -> String:
  $Format.float(x, size =>
    (digits, tens) = $Format.significant(size, precision)
    $Format.with_exponent(digits, tens))

def $Format.drop_last_zeros(digits: String) -> String:
  match digits:
    case SNil{}: ""
    case SCon{+c, rest}:
      +kept = $Format.drop_last_zeros(rest)
      Bool.pick(String, String.is_empty(kept) && Char.is_eq(c, '0'), "", SCon{c, kept})

# The format `g`: so many significant digits, less the last zeros. It has an exponent only below 0.0001, or if the
# digits do not reach the point.
def Format.general(x: F64, precision: U32) -> String:
  $Format.float(x, size =>
    +count = U32.clamp(precision, 1, $Format.most_places())
    (all, +tens) = $Format.significant(size, count - 1)
    +digits = $Format.drop_last_zeros(all)
    if I64.is_lt(tens, -4i64) || I64.is_ge(tens, U32.to_i64(count)):
      $Format.with_exponent(digits, tens)
    else:
      $Float.with_point($Format.repeat('0', I64.to_nat(I64.neg(tens))) ++ digits, 1n+I64.to_nat(tens)))

def $Format.radix.onto(fuel: Nat, +x: U64, +base: U64, later: String) -> String:
  match fuel:
    case 0n: later
    case 1n+p:
      +digit = U64.to_u32(x % base)
      text: String = SCon{Chr{digit + Bool.pick(U32, U32.is_lt(digit, 10), 48, 87)}, later}
      if U64.is_lt(x, base):
        text
      else:
        $Format.radix.onto(p, x / base, base, text)

# The formats `d`, `x`, `o` and `b`, with letters in lower case. A base outside 2 to 36 stops the run.
def Format.radix(x: U64, +base: U32) -> String:
  if U32.is_ge(base, 2) && U32.is_le(base, 36):
    $Format.radix.onto(64n, x, U32.to_u64(base), "")
  else:
    Unit{} = Run.stop("a base must be from 2 to 36")
    ""

# A negative number is a `-` and its size.
def Format.signed_radix(+x: I64, base: U32) -> String:
  Bool.pick(String, I64.is_lt(x, 0i64), "-", "") ++ Format.radix(I64.to_u64(I64.abs(x)), base)

# The flag `+`: puts one before a number that has no `-`.
def Format.plus(+s: String) -> String:
  Bool.pick(String, String.starts_with(s, "-"), s, SCon{'+', s})

# The sign, which may be empty, and the rest.
def $Format.split_sign(+s: String) -> String & String:
  is_signed = String.starts_with(s, "-") || String.starts_with(s, "+") || String.starts_with(s, " ")
  +length = Bool.pick(Nat, is_signed, 1n, 0n)
  (String.take(s, length), String.drop(s, length))

def $Format.count_digits(s: String) -> Nat:
  match s:
    case SNil{}: 0n
    case SCon{c, rest}:
      if Char.is_digit(c):
        1n+$Format.count_digits(rest)
      else:
        0n

# Separates the first `count` characters into groups of `size`, from the right.
def $Format.separate(count: Nat, s: String, +separator: Char, +size: Nat) -> String:
  match count s:
    case 0n _: s
    case 1n+_ SNil{}: ""
    case 1n+p SCon{c, rest}:
      +left = p
      +later = $Format.separate(left, rest, separator, size)
      SCon{c, Bool.pick(String, Nat.is_gt(left, 0n) && Nat.is_eq(left % size, 0n), SCon{separator, later}, later)}

# Groups a number in this base: by three digits if that is 10, and otherwise by four. First it gets the leading zeros
# that bring it to at least `width`, as in the format `08,d`.
def Format.group_zeros(+s: String, separator: Char, +base: U32, +width: U32) -> String:
  (+sign, +rest) = $Format.split_sign(s)
  +count = Bool.pick(Nat, U32.is_eq(base, 10), $Format.count_digits(rest), String.length(rest))
  +size = Bool.pick(Nat, U32.is_eq(base, 10), 3n, 4n)
  +room = Nat.sub(U32.to_nat(width) + count, String.length(s))
  +zeros = Nat.sub(room, Nat.sub(room, 1n) / (1n+size) + count)
  if Nat.is_eq(count, 0n):
    Format.zeros(s, width)
  else:
    sign ++ $Format.separate(zeros + count, $Format.repeat('0', zeros) ++ rest, separator, size)

# The flags `,` and `_` on a decimal number: groups its whole part by three digits.
def Format.group(s: String, separator: Char) -> String:
  Format.group_zeros(s, separator, 10, 0)

def $Format.missing(s: String, width: U32) -> Nat:
  Nat.sub(U32.to_nat(width), String.length(s))

# The alignment `<`. No alignment shortens a text.
def Format.left(+s: String, width: U32, fill: Char) -> String:
  s ++ $Format.repeat(fill, $Format.missing(s, width))

# The alignment `>`.
def Format.right(+s: String, width: U32, fill: Char) -> String:
  $Format.repeat(fill, $Format.missing(s, width)) ++ s

# The alignment `^`. An odd character of fill goes on the right.
def Format.centre(+s: String, +width: U32, +fill: Char) -> String:
  Format.left($Format.repeat(fill, $Format.missing(s, width) / 2n) ++ s, width, fill)

# The flag `0`: pads with zeros after the sign.
def Format.zeros(+s: String, width: U32) -> String:
  (sign, rest) = $Format.split_sign(s)
  sign ++ $Format.repeat('0', $Format.missing(s, width)) ++ rest
