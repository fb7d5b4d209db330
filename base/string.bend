# Lists of code points. Lengths and positions count code points.

# Written `a ++ b`.
def String.append(a: String, b: String) -> String:
  match a:
    case SNil{}: b
    case SCon{c, t}: SCon{c, String.append(t, b)}

def String.length(s: String) -> Nat:
  match s:
    case SNil{}: 0n
    case SCon{_, t}: 1n+String.length(t)

def String.is_empty(s: String) -> Bool:
  match s:
    case SNil{}: True{}
    case SCon{_, _}: False{}

def String.reverse.go(s: String, acc: String) -> String:
  match s:
    case SNil{}: acc
    case SCon{c, t}: String.reverse.go(t, SCon{c, acc})

def String.reverse(s: String) -> String:
  String.reverse.go(s, "")

# The first n characters, or all if there are fewer.
def String.take(s: String, n: Nat) -> String:
  match s n:
    case SNil{} _: ""
    case SCon{c, t} 0n: ""
    case SCon{c, t} 1n+p: SCon{c, String.take(t, p)}

# All but the first n characters.
def String.drop(s: String, n: Nat) -> String:
  match s n:
    case SNil{} _: ""
    case SCon{c, t} 0n: SCon{c, t}
    case SCon{c, t} 1n+p: String.drop(t, p)

def String.get(s: String, n: Nat) -> Maybe<&2, Char>:
  match s n:
    case SNil{} _: None{}
    case SCon{c, t} 0n: Some{c}
    case SCon{c, t} 1n+p: String.get(t, p)

def String.to_list(s: String) -> List<&2, Char>:
  match s:
    case SNil{}: []
    case SCon{c, t}: c <> String.to_list(t)

def String.from_list(cs: List<&2, Char>) -> String:
  match cs:
    case Nil{}: ""
    case c <> t: SCon{c, String.from_list(t)}

def String.concat(xs: List<&2, String>) -> String:
  match xs:
    case Nil{}: ""
    case h <> t: h ++ String.concat(t)

def String.join.go(xs: List<&2, String>, h: String, +sep: String) -> String:
  match xs:
    case Nil{}: h
    case next <> t: h ++ sep ++ String.join.go(t, next, sep)

# Puts `sep` between the pieces.
def String.join(xs: List<&2, String>, +sep: String) -> String:
  match xs:
    case Nil{}: ""
    case h <> t: String.join.go(t, h, sep)

def String.split.push(c: Char, ps: List<&2, String>) -> List<&2, String>:
  match ps:
    case Nil{}: [SCon{c, ""}]
    case h <> t: SCon{c, h} <> t

def String.split.fin(c: Char, r: List<&2, String>, cut: Bool) -> List<&2, String>:
  match cut:
    case False{}: String.split.push(c, r)
    case True{}: "" <> r

# Keeps empty pieces, so there is always one more piece than there are separators.
def String.split(s: String, +sep: Char) -> List<&2, String>:
  match s:
    case SNil{}: [""]
    case SCon{+c, t}: String.split.fin(c, String.split(t, sep), Char.is_eq(c, sep))

# From the end, so that it needs no stack and each piece is packed.
def $run.String.split.go(reversed: String, +sep: Char, piece: String, later: List<&2, String>) -> List<&2, String>:
  match reversed:
    case SNil{}: piece <> later
    case SCon{+c, t}:
      if Char.is_eq(c, sep):
        $run.String.split.go(t, sep, "", piece <> later)
      else:
        $run.String.split.go(t, sep, SCon{c, piece}, later)

def $run.String.split(s: String, +sep: Char) -> List<&2, String>:
  $run.String.split.go(String.reverse(s), sep, "", [])

# Splits at each newline: a final newline gives a final empty line.
def String.lines(s: String) -> List<&2, String>:
  String.split(s, '\n')

def String.repeat(+s: String, n: Nat) -> String:
  match n:
    case 0n: ""
    case 1n+p: s ++ String.repeat(s, p)

def String.to_upper(s: String) -> String:
  match s:
    case SNil{}: ""
    case SCon{c, t}: SCon{Char.to_upper(c), String.to_upper(t)}

def String.to_lower(s: String) -> String:
  match s:
    case SNil{}: ""
    case SCon{c, t}: SCon{Char.to_lower(c), String.to_lower(t)}

def String.trim_start.if(t: String, h: Char, space: Bool) -> String:
  match space:
    case False{}: SCon{h, t}
    case True{}: String.trim_start(t)

# Drops the leading characters that satisfy `Char.is_space`.
def String.trim_start(s: String) -> String:
  match s:
    case SNil{}: ""
    case SCon{+c, t}: String.trim_start.if(t, c, Char.is_space(c))

def String.trim_end(s: String) -> String:
  String.reverse(String.trim_start(String.reverse(s)))

def String.trim(s: String) -> String:
  String.trim_end(String.trim_start(s))

def String.cmp.rec(h1b: Char, h2b: Char, rr: (String & String) & Cmp) -> (String & String) & Cmp:
  ((s, t), order) = rr
  ((SCon{h1b, s}, SCon{h2b, t}), order)

def String.cmp.fin(t1: String, t2: String, hc: (Char & Char) & Cmp) -> (String & String) & Cmp:
  match hc:
    case ((c, d), LT{}): ((SCon{c, t1}, SCon{d, t2}), LT{})
    case ((c, d), EQ{}): String.cmp.rec(c, d, String.cmp(t1, t2))
    case ((c, d), GT{}): ((SCon{c, t1}, SCon{d, t2}), GT{})

# Both strings back, and their order.
def String.cmp(a: String, b: String) -> (String & String) & Cmp:
  match a b:
    case SNil{} SNil{}: (("", ""), EQ{})
    case SNil{} SCon{d, t}: (("", SCon{d, t}), LT{})
    case SCon{c, s} SNil{}: ((SCon{c, s}, ""), GT{})
    case SCon{c, s} SCon{d, t}: String.cmp.fin(s, t, Char.cmp(c, d))

def $run.String.cmp(+a: String, +b: String) -> (String & String) & Cmp:
  ((a, b), String.order(a, b))

def String.order.fin(r: (String & String) & Cmp) -> Cmp:
  (_, order) = r
  order

# Lexicographic order by code point. A prefix comes first.
def String.order(a: String, b: String) -> Cmp:
  String.order.fin(String.cmp(a, b))

def $run.String.order(a: String, b: String) -> Cmp:
  match a b:
    case SNil{} SNil{}: EQ{}
    case SNil{} SCon{_, _}: LT{}
    case SCon{_, _} SNil{}: GT{}
    case SCon{Chr{+x}, s} SCon{Chr{+y}, t}:
      if U32.is_eq(x, y):
        $run.String.order(s, t)
      else:
        U32.cmp(x, y)

def String.eq.fin(r: (String & String) & Cmp) -> Bool:
  ((_, _), order) = r
  Cmp.is_eq(order)

def String.eq(a: String, b: String) -> Bool:
  String.eq.fin(String.cmp(a, b))

def $run.String.eq(a: String, b: String) -> Bool:
  Cmp.is_eq(String.order(a, b))

def String.is_lt(a: String, b: String) -> Bool:
  Cmp.is_lt(String.order(a, b))

def String.is_le(a: String, b: String) -> Bool:
  Cmp.is_le(String.order(a, b))

def String.is_gt(a: String, b: String) -> Bool:
  Cmp.is_gt(String.order(a, b))

def String.is_ge(a: String, b: String) -> Bool:
  Cmp.is_ge(String.order(a, b))

def String.starts_with.if(t: String, pt: String, same: Bool) -> Bool:
  match same:
    case False{}: False{}
    case True{}: String.starts_with(t, pt)

# Whether p is a prefix of s.
def String.starts_with(s: String, p: String) -> Bool:
  match s p:
    case SNil{} SNil{}: True{}
    case SNil{} SCon{_, _}: False{}
    case SCon{_, _} SNil{}: True{}
    case SCon{c, t} SCon{d, pt}: String.starts_with.if(t, pt, Char.is_eq(c, d))

# Whether p is a suffix of s.
def String.ends_with(s: String, p: String) -> Bool:
  String.starts_with(String.reverse(s), String.reverse(p))

def String.contains.if(t: String, p: String, here: Bool) -> Bool:
  match here:
    case False{}: String.contains(t, p)
    case True{}: True{}

# Whether p is a substring of s.
def String.contains(+s: String, +p: String) -> Bool:
  match s:
    case SNil{}: String.is_empty(p)
    case SCon{c, t}: String.contains.if(t, p, String.starts_with(s, p))
