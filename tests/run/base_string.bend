# Comparing and cutting strings, against Python's str.
# heavy
import Base

def sign(order: Cmp) -> String:
  match order:
    case LT{}: "<"
    case EQ{}: "="
    case GT{}: ">"

def compare(pair: String & String) -> IO(Unit):
  (+a, +b) = pair
  ((left, right), order) = String.cmp(a, b)
  tests: List<Bool> = [
    String.eq(a, b), String.is_lt(a, b), String.is_ge(a, b), String.starts_with(a, b), String.ends_with(a, b),
    String.contains(a, b), String.eq(left, a) && String.eq(right, b)
  ]
  IO.print(sign(order) ++ sign(String.order(b, a)) ++ List.show(~&1, ~Bool, ~Bool.show, tests))

def cut(+text: String) -> IO(Unit):
  +t = String.trim(text)
  IO.print(String.join([
    Nat.show(String.length(text)), t, String.to_upper(t), String.to_lower(t), String.reverse(t), String.take(t, 2n),
    String.drop(t, 2n), String.join(String.split(t, ','), "+"), Nat.show(List.length(&2, String, String.lines(text))),
    String.repeat(t, 2n)
  ], "|"))

def main() -> IO(Unit):
  do IO<Unit>:
    List.for_each(~&1, ~(String & String), ~compare, [
      ("", ""), ("", "a"), ("ab", "ab"), ("ab", "a"), ("abc", "bc"), ("abc", "abd"), ("Zoo", "apple"),
      ("aaab", "aab"), ("\u{e9}", "z"), ("\u{1f600}", "\u{ffff}")
    ])
    List.for_each(~&1, ~String, ~(text => cut(text)), ["", "  a B,,c\t\n", ",\u{e9},"])

#|==[True, False, True, True, True, True, True]
#|<>[False, True, False, False, False, False, True]
#|==[True, False, True, True, True, True, True]
#|><[False, False, True, True, False, True, True]
#|<>[False, True, False, False, True, True, True]
#|<>[False, True, False, False, False, False, True]
#|<>[False, True, False, False, False, False, True]
#|<>[False, True, False, False, True, True, True]
#|><[False, False, True, False, False, False, True]
#|><[False, False, True, False, False, False, True]
#|0||||||||1|
#|10|a B,,c|A B,,C|a b,,c|c,,B a|a |B,,c|a B++c|2|a B,,ca B,,c
#|3|,é,|,é,|,é,|,é,|,é|,|+é+|1|,é,,é,
