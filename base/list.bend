# Linked lists. Positions count from 0.

def List.length(a, -A: Kind(a), xs: List<a, A>) -> Nat:
  match xs:
    case Nil{}: 0n
    case _ <> t: 1n+List.length(a, A, t)

def List.is_empty(a, -A: Kind(a), xs: List<a, A>) -> Bool:
  match xs:
    case Nil{}: True{}
    case _ <> _: False{}

def List.append(a, -A: Kind(a), xs: List<a, A>, ys: List<a, A>) -> List<a, A>:
  match xs:
    case Nil{}: ys
    case h <> t: h <> List.append(a, A, t, ys)

# Flattens one level.
def List.concat(a, -A: Kind(a), xss: List<a, List<a, A>>) -> List<a, A>:
  match xss:
    case Nil{}: []
    case h <> t: List.append(a, A, h, List.concat(a, A, t))

def List.reverse.go(a, -A: Kind(a), xs: List<a, A>, acc: List<a, A>) -> List<a, A>:
  match xs:
    case Nil{}: acc
    case h <> t: List.reverse.go(a, A, t, h <> acc)

def List.reverse(a, -A: Kind(a), xs: List<a, A>) -> List<a, A>:
  List.reverse.go(a, A, xs, [])

def List.head(a, -A: Kind(a), xs: List<a, A>) -> Maybe<a, A>:
  match xs:
    case Nil{}: None{}
    case h <> _: Some{h}

# Empty if the list is.
def List.tail(a, -A: Kind(a), xs: List<a, A>) -> List<a, A>:
  match xs:
    case Nil{}: []
    case _ <> t: t

def List.last.go(a, -A: Kind(a), xs: List<a, A>, last: A) -> A:
  match xs:
    case Nil{}: last
    case h <> t: List.last.go(a, A, t, h)

def List.last(a, -A: Kind(a), xs: List<a, A>) -> Maybe<a, A>:
  match xs:
    case Nil{}: None{}
    case h <> t: Some{List.last.go(a, A, t, h)}

def List.get(a, -A: Kind(a), xs: List<a, A>, n: Nat) -> Maybe<a, A>:
  match xs n:
    case Nil{}, _: None{}
    case h <> _, 0n: Some{h}
    case _ <> t, 1n+p: List.get(a, A, t, p)

# Changes nothing past the end.
def List.set(a, -A: Kind(a), xs: List<a, A>, n: Nat, x: A) -> List<a, A>:
  match xs n:
    case Nil{}, _: []
    case h <> t, 0n: x <> t
    case h <> t, 1n+p: h <> List.set(a, A, t, p, x)

# The first n elements, or all if there are fewer.
def List.take(a, -A: Kind(a), xs: List<a, A>, n: Nat) -> List<a, A>:
  match xs n:
    case Nil{}, _: []
    case h <> t, 0n: []
    case h <> t, 1n+p: h <> List.take(a, A, t, p)

# All but the first n elements.
def List.drop(a, -A: Kind(a), xs: List<a, A>, n: Nat) -> List<a, A>:
  match xs n:
    case Nil{}, _: []
    case h <> t, 0n: h <> t
    case h <> t, 1n+p: List.drop(a, A, t, p)

# As long as the shorter list.
def List.zip(a, -A: Kind(a), b, -B: Kind(b), xs: List<a, A>, ys: List<b, B>) -> List<&1, A & B>:
  match xs ys:
    case Nil{}, _: []
    case h <> t, Nil{}: []
    case h <> t, k <> u: (h, k) <> List.zip(a, A, b, B, t, u)

def List.range.go(+n: Nat, acc: List<&2, Nat>) -> List<&2, Nat>:
  match n:
    case 0n: acc
    case 1n+p: List.range.go(p, p <> acc)

# From 0 up to n-1.
def List.range(n: Nat) -> List<&2, Nat>:
  List.range.go(n, [])

def List.replicate(-A: Data, n: Nat, +x: A) -> List<&2, A>:
  match n:
    case 0n: []
    case 1n+p: x <> List.replicate(A, p, x)

def List.map(~A: Type, ~B: Type, ~f: A -> B, xs: List<A>) -> List<B>:
  match xs:
    case Nil{}: []
    case h <> t: f(h) <> List.map(~A, ~B, ~f, t)

def List.filter.put(-A: Data, h: A, r: List<&2, A>, keep: Bool) -> List<&2, A>:
  match keep:
    case False{}: r
    case True{}: h <> r

# Keeps the elements that satisfy f.
def List.filter(~A: Data, ~f: A -> Bool, xs: List<&2, A>) -> List<&2, A>:
  match xs:
    case Nil{}: []
    case +h <> t: List.filter.put(A, h, List.filter(~A, ~f, t), f(h))

def List.foldl(~a: Quant, ~A: Kind(a), ~B: Type, ~f: B -> A -> B, xs: List<a, A>, acc: B) -> B:
  match xs:
    case Nil{}: acc
    case h <> t: List.foldl(~a, ~A, ~B, ~f, t, f(acc, h))

def List.foldr(~a: Quant, ~A: Kind(a), ~B: Type, ~f: A -> B -> B, xs: List<a, A>, z: B) -> B:
  match xs:
    case Nil{}: z
    case h <> t: f(h, List.foldr(~a, ~A, ~B, ~f, t, z))

# Visits the whole list, as `all`, `find` and `contains` do.
def List.any(~a: Quant, ~A: Kind(a), ~f: A -> Bool, xs: List<a, A>) -> Bool:
  match xs:
    case Nil{}: False{}
    case h <> t: f(h) || List.any(~a, ~A, ~f, t)

def List.all(~a: Quant, ~A: Kind(a), ~f: A -> Bool, xs: List<a, A>) -> Bool:
  match xs:
    case Nil{}: True{}
    case h <> t: f(h) && List.all(~a, ~A, ~f, t)

def List.find.put(-A: Data, h: A, r: Maybe<&2, A>, hit: Bool) -> Maybe<&2, A>:
  match hit:
    case False{}: r
    case True{}: Some{h}

# The first element that satisfies f.
def List.find(~A: Data, ~f: A -> Bool, xs: List<&2, A>) -> Maybe<&2, A>:
  match xs:
    case Nil{}: None{}
    case +h <> t: List.find.put(A, h, List.find(~A, ~f, t), f(h))

# `eq` gets the element first and x second.
def List.contains(~A: Data, ~eq: A -> A -> Bool, xs: List<&2, A>, +x: A) -> Bool:
  match xs:
    case Nil{}: False{}
    case h <> t: eq(h, x) || List.contains(~A, ~eq, t, x)

def $List.singletons(-A: Data, xs: List<&2, A>) -> List<&2, List<&2, A>>:
  match xs:
    case Nil{}: []
    case h <> t: [h] <> $List.singletons(A, t)

def $List.merge(~A: Data, ~le: A -> A -> Bool, xs: List<&2, A>, ys: List<&2, A>) -> List<&2, A>:
  match xs ys:
    case Nil{}, _: ys
    case x <> s, Nil{}: x <> s
    case +x <> s, +y <> t:
      # The annotation lets `le` be a lambda whose body does not infer.
      match {le(x, y) : Bool}:
        case True{}: x <> $List.merge(~A, ~le, s, y <> t)
        case False{}: y <> $List.merge(~A, ~le, x <> s, t)

def $List.merge_pairs(~A: Data, ~le: A -> A -> Bool, runs: List<&2, List<&2, A>>) -> List<&2, List<&2, A>>:
  match runs:
    case Nil{}: []
    case run <> Nil{}: [run]
    case left <> right <> rest: $List.merge(~A, ~le, left, right) <> $List.merge_pairs(~A, ~le, rest)

# A pass leaves fewer runs than it found, so their number is enough fuel.
def $List.merge_all(~A: Data, ~le: A -> A -> Bool, fuel: Nat, runs: List<&2, List<&2, A>>) -> List<&2, A>:
  match fuel runs:
    case 0n, _: []
    case 1n+p, Nil{}: []
    case 1n+p, run <> Nil{}: run
    case 1n+p, left <> right <> rest:
      $List.merge_all(~A, ~le, p, $List.merge_pairs(~A, ~le, left <> right <> rest))

# A bottom-up merge sort. It is stable when `le` means "at most".
def List.sort(~A: Data, ~le: A -> A -> Bool, xs: List<&2, A>) -> List<&2, A>:
  +items = xs
  $List.merge_all(~A, ~le, List.length(&2, A, items), $List.singletons(A, items))

# Runs f on each element, in order.
def List.for_each(~a: Quant, ~A: Kind(a), ~f: A -> IO(Unit), xs: List<a, A>) -> IO(Unit):
  match xs:
    case Nil{}: IO.pure(Unit, Unit{})
    case h <> t: IO.bind(Unit, Unit, f(h), _ => List.for_each(~a, ~A, ~f, t))

def List.show.go(~a: Quant, ~A: Kind(a), ~f: A -> String, xs: List<a, A>) -> String:
  match xs:
    case Nil{}: "]"
    case h <> t: ", " ++ f(h) ++ List.show.go(~a, ~A, ~f, t)

# `[x, y]`, with each element as f shows it.
def List.show(~a: Quant, ~A: Kind(a), ~f: A -> String, xs: List<a, A>) -> String:
  match xs:
    case Nil{}: "[]"
    case h <> t: "[" ++ f(h) ++ List.show.go(~a, ~A, ~f, t)
