# The added integer types as decimal text. A reader takes one or more ASCII digits, after a `-` if the type is signed
# and the number negative, and gives None for any other text or a number out of range.

def $U64.show.onto(fuel: Nat, +n: U64, later: String) -> String:
  match fuel:
    case 0n: later
    case 1n+p:
      text: String = SCon{Chr{U32.add(48, U64.to_u32(U64.mod(n, 10u64)))}, later}
      if U64.is_lt(n, 10u64):
        text
      else:
        $U64.show.onto(p, U64.div(n, 10u64), text)

def U64.show(a: U64) -> String:
  $U64.show.onto(20n, a, "")

def U8.show(a: U8) -> String:
  U32.show(U8.to_u32(a))

def U16.show(a: U16) -> String:
  U32.show(U16.to_u32(a))

def I64.show(a: I64) -> String:
  +value = a
  Bool.pick(String, I64.is_lt(value, 0i64), "-", "") ++ U64.show(I64.to_u64(I64.abs(value)))

def I16.show(a: I16) -> String:
  I64.show(I16.to_i64(a))

def I32.show(a: I32) -> String:
  I64.show(I32.to_i64(a))

# Dividing by ten gives acc back only if the character was a digit and nothing wrapped.
def $U64.read.after(s: String, +acc: U64, +most: U64) -> Maybe<&2, U64>:
  match s:
    case SNil{}: Some{acc}
    case SCon{Chr{code}, rest}:
      +n = U64.add(U64.mul(acc, 10u64), U64.sub(U32.to_u64(code), 48u64))
      if U64.is_eq(U64.div(n, 10u64), acc) && U64.is_le(n, most):
        $U64.read.after(rest, n, most)
      else:
        None{}

def $U64.read.up_to(s: String, most: U64) -> Maybe<&2, U64>:
  match s:
    case SNil{}: None{}
    case SCon{c, rest}: $U64.read.after(s, 0u64, most)

def $I64.read.up_to(+s: String, most: U64) -> Maybe<&2, I64>:
  if String.starts_with(s, "-"):
    Maybe.map(&2, U64, I64, n => I64.neg(U64.to_i64(n)), $U64.read.up_to(String.drop(s, 1n), U64.inc(most)))
  else:
    Maybe.map(&2, U64, I64, U64.to_i64, $U64.read.up_to(s, most))

def U64.read(s: String) -> Maybe<&2, U64>:
  $U64.read.up_to(s, 18446744073709551615u64)

def U8.read(s: String) -> Maybe<&2, U8>:
  Maybe.map(&2, U64, U8, U64.to_u8, $U64.read.up_to(s, 255u64))

def U16.read(s: String) -> Maybe<&2, U16>:
  Maybe.map(&2, U64, U16, U64.to_u16, $U64.read.up_to(s, 65535u64))

def I64.read(s: String) -> Maybe<&2, I64>:
  $I64.read.up_to(s, 9223372036854775807u64)

def I16.read(s: String) -> Maybe<&2, I16>:
  Maybe.map(&2, I64, I16, I64.to_i16, $I64.read.up_to(s, 32767u64))

def I32.read(s: String) -> Maybe<&2, I32>:
  Maybe.map(&2, I64, I32, I64.to_i32, $I64.read.up_to(s, 2147483647u64))
