# Each integer type reads a text and shows the result: the ends of every range, and what is not a number.
# heavy
import Base

def print(+text: String) -> IO(Unit):
  IO.print(String.join([
    Maybe.show(~&2, ~Nat, ~Nat.show, Nat.read(text)),
    Maybe.show(~&2, ~U8, ~U8.show, U8.read(text)),
    Maybe.show(~&2, ~U32, ~U32.show, U32.read(text)),
    Maybe.show(~&2, ~U64, ~U64.show, U64.read(text)),
    Maybe.show(~&2, ~I32, ~I32.show, I32.read(text)),
    Maybe.show(~&2, ~I64, ~I64.show, I64.read(text))
  ], " "))

def main() -> IO(Unit):
  List.for_each(~&1, ~String, ~(text => print(text)), [
    "0", "7", "007", "-0", "-7", "", "-", "+1", " 1", "1 ", "1a", "/", ":", "--1", "000000000000000000000000012",
    "9999999999999999999999999", "281474976710655", "281474976710656", "255", "256", "4294967295", "4294967296",
    "18446744073709551615", "18446744073709551616", "-2147483648", "-2147483649", "2147483647", "2147483648",
    "-9223372036854775808", "-9223372036854775809", "9223372036854775807", "9223372036854775808"
  ])

#|Some(0) Some(0) Some(0) Some(0) Some(0) Some(0)
#|Some(7) Some(7) Some(7) Some(7) Some(7) Some(7)
#|Some(7) Some(7) Some(7) Some(7) Some(7) Some(7)
#|None None None None Some(0) Some(0)
#|None None None None Some(-7) Some(-7)
#|None None None None None None
#|None None None None None None
#|None None None None None None
#|None None None None None None
#|None None None None None None
#|None None None None None None
#|None None None None None None
#|None None None None None None
#|None None None None None None
#|Some(12) Some(12) Some(12) Some(12) Some(12) Some(12)
#|None None None None None None
#|Some(281474976710655) None None Some(281474976710655) None Some(281474976710655)
#|None None None Some(281474976710656) None Some(281474976710656)
#|Some(255) Some(255) Some(255) Some(255) Some(255) Some(255)
#|Some(256) None Some(256) Some(256) Some(256) Some(256)
#|Some(4294967295) None Some(4294967295) Some(4294967295) None Some(4294967295)
#|Some(4294967296) None None Some(4294967296) None Some(4294967296)
#|None None None Some(18446744073709551615) None None
#|None None None None None None
#|None None None None Some(-2147483648) Some(-2147483648)
#|None None None None None Some(-2147483649)
#|Some(2147483647) None Some(2147483647) Some(2147483647) Some(2147483647) Some(2147483647)
#|Some(2147483648) None Some(2147483648) Some(2147483648) None Some(2147483648)
#|None None None None None Some(-9223372036854775808)
#|None None None None None None
#|None None None Some(9223372036854775807) None Some(9223372036854775807)
#|None None None Some(9223372036854775808) None None
