# Strings on both sides of what fits in a term: by length, and by a character that is zero or past a byte.
import Base

def codes(text: String) -> List<U32>:
  match text:
    case SNil{}: []
    case SCon{Chr{code}, rest}: code <> codes(rest)

def check(+text: String) -> List<U32> & Bool:
  +doubled = String.reverse(String.reverse(text ++ text))
  (codes(String.reverse(text)), String.eq(String.drop(doubled, String.length(text)), text))

# Several strings end in one node, which holds six characters. Only the last of them may grow in place.
def shared(+long: String) -> List<String>:
  +middle = String.drop(long, 3n)
  [SCon{'1', middle}, SCon{'2', SCon{'3', long}}, String.to_upper(middle), SCon{'4', middle}, SCon{'5', long}]

def main() -> List<(List<U32> & Bool)> & String & List<String>:
  zero: String = SCon{Chr{0}, "a"}
  ([check(""), check("abcdeÿ"), check("abcdefg"), check("aĀb"), check(SCon{'b', zero})], "short" ++ "er, é",
    shared(String.reverse("tsrqponmlĀkjihgfedcba")))

#|([([], True{}), ([255, 101, 100, 99, 98, 97], True{}), ([103, 102, 101, 100, 99, 98, 97], True{}), ([98, 256, 97], True{}), ([97, 0, 98], True{})], "shorter, é", ["1defghijkĀlmnopqrst", "23abcdefghijkĀlmnopqrst", "DEFGHIJKĀLMNOPQRST", "4defghijkĀlmnopqrst", "5abcdefghijkĀlmnopqrst"])
