# Exact scaling by powers of two and five, which is all that turning floats into decimals and back needs.

# A natural number of any size: 32-bit limbs, least significant first.
def $Big() -> Data:
  List<&2, U32>

def $Big.from_u64(+x: U64) -> $Big():
  [U64.to_u32(x), U64.to_u32(x >> 32n)]

# The low 64 bits.
def $Big.to_u64(n: $Big()) -> U64:
  match n:
    case Nil{}: 0u64
    case limb <> higher: U32.to_u64(limb) + ($Big.to_u64(higher) << 32n)

# n * factor + carry, for a factor and a carry below 2^32.
def $Big.multiply_add(n: $Big(), +factor: U64, +carry: U64) -> $Big():
  match n:
    case Nil{}:
      if U64.is_zero(carry):
        []
      else:
        [U64.to_u32(carry)]
    case limb <> higher:
      +sum = U32.to_u64(limb) * factor + carry
      U64.to_u32(sum) <> $Big.multiply_add(higher, factor, sum >> 32n)

# The quotient and the remainder, for a divisor below 2^32.
def $Big.divide(n: $Big(), +divisor: U64) -> $Big() & U64:
  match n:
    case Nil{}: ([], 0u64)
    case limb <> higher:
      (quotient, remainder) = $Big.divide(higher, divisor)
      +part = (remainder << 32n) + U32.to_u64(limb)
      (U64.to_u32(part / divisor) <> quotient, part % divisor)

# The number whose decimal digits are those of n and then these.
def $Big.append_digits(digits: String, n: $Big()) -> $Big():
  match digits:
    case SNil{}: n
    case SCon{Chr{code}, rest}: $Big.append_digits(rest, $Big.multiply_add(n, 10u64, U32.to_u64(code - 48)))

# base^exponent as factors of at most base^step, before `others`. There are none for an exponent below 1.
def $Big.power(+base: U64, +step: Nat, exponent: I64, others: List<&2, U64>) -> List<&2, U64>:
  +count = I64.to_nat(exponent)
  if Nat.is_eq(count, 0n):
    others
  else:
    U64.pow(base, count % step) <> List.append(&2, U64, List.replicate(U64, count / step, U64.pow(base, step)), others)

# 2^31 and 5^13 are the greatest powers that fit a limb.
def $Big.factors(twos: I64, fives: I64) -> List<&2, U64>:
  $Big.power(5u64, 13n, fives, $Big.power(2u64, 31n, twos, []))

def $Big.multiply_all(factors: List<&2, U64>, n: $Big()) -> $Big():
  match factors:
    case Nil{}: n
    case factor <> rest: $Big.multiply_all(rest, $Big.multiply_add(n, factor, 0u64))

# The quotient, and 1 if `inexact` is or any remainder is not 0.
def $Big.divide_all(divisors: List<&2, U64>, n: $Big(), inexact: U64) -> $Big() & U64:
  match divisors:
    case Nil{}: (n, inexact)
    case divisor <> rest:
      (quotient, remainder) = $Big.divide(n, divisor)
      $Big.divide_all(rest, quotient, U64.or(inexact, U64.min(remainder, 1u64)))

# The integer part of x = n * 2^twos * 5^fives, and 1 if x is not an integer.
def $Big.floor(n: $Big(), +twos: I64, +fives: I64) -> $Big() & U64:
  product = $Big.multiply_all($Big.factors(twos, fives), n)
  $Big.divide_all($Big.factors(I64.neg(twos), I64.neg(fives)), product, 0u64)

# Twice the first of those, plus the second. So it compares with an even number exactly as 2x does.
# x must be below 2^63.
def $Big.scale(n: $Big(), twos: I64, fives: I64) -> U64:
  (whole, inexact) = $Big.floor(n, twos, fives)
  U64.shl($Big.to_u64(whole)) + inexact

# The integer nearest to x, and the even one of two.
def $Big.round(n: $Big(), twos: I64, fives: I64) -> $Big():
  (halves, inexact) = $Big.floor(n, I64.inc(twos), fives)
  (+below, half) = $Big.divide(halves, 2u64)
  $Big.multiply_add(below, 1u64, U64.and(half, U64.or(inexact, $Big.to_u64(below))))

def $Big.is_zero(n: $Big()) -> Bool:
  match n:
    case Nil{}: True{}
    case limb <> higher: U32.is_zero(limb) && $Big.is_zero(higher)

# Nine digits at a time.
def $Big.show.onto(fuel: Nat, n: $Big(), later: String) -> String:
  match fuel:
    case 0n: later
    case 1n+p:
      (+higher, digits) = $Big.divide(n, 1000000000u64)
      if $Big.is_zero(higher):
        U64.show(digits) ++ later
      else:
        $Big.show.onto(p, higher, String.drop(U64.show(digits + 1000000000u64), 1n) ++ later)

def $Big.show(+n: $Big()) -> String:
  $Big.show.onto(1n+Nat.double(List.length(&2, U32, n)), n, "")
