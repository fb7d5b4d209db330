# Proved laws of the parallel loop that a kernel's `parallel for` stands for.

def $Nat.is_eq_self(n: Nat) -> {True{} == Nat.is_eq(n, n) : Bool}:
  match n:
    case 0n: {==}
    case 1n+p: $Nat.is_eq_self(p)

def $Nat.cast_past(-P: Nat -> Data, a: Nat, -b: Nat, -x: P(a))
  -> {None{} == $Nat.cast(P, a, 1n+Nat.add(a, b), x) : Maybe<&2, P(1n+Nat.add(a, b))>}:
  match a:
    case 0n: {==}
    case 1n+p: $Nat.cast_past(k => P(1n+k), p, b, x)

# The smaller of two numbers is below the second, or is the second.
def $Nat.min_cases(m: Nat, n: Nat) -> {Nat.is_lt(Nat.min(m, n), n) == True{} : Bool} | {n == Nat.min(m, n) : Nat}:
  match m n:
    case 0n 0n: Inr{{==}}
    case 0n 1n+_: Inl{{==}}
    case 1n+_ 0n: Inr{{==}}
    case 1n+p 1n+q:
      match $Nat.min_cases(p, q):
        case Inl{below}: Inl{below}
        case Inr{same}: Inr{(%same : {1n+q == 1n+_ : Nat}; {==})}

def $Line.Sum(-T: Data, extent: Nat, parts: $Line<T> & $Line<T>) -> Data:
  (left, right) = parts
  {extent == Nat.add($Line.extent(T, left), $Line.extent(T, right)) : Nat}

def $Line.sum_of_rejoined(-T: Data, -line: $Line<T>, parts: $Line<T> & $Line<T>, e: $Line.Rejoins(T, line, parts))
  -> $Line.Sum(T, $Line.extent(T, line), parts):
  (left, right) = parts
  %Equal.sym($Line<T>, line, $Line.append(T, left, right), e) :
    {$Line.extent(T, _) == Nat.add($Line.extent(T, left), $Line.extent(T, right)) : Nat};
  Equal.sym(Nat, Nat.add($Line.extent(T, left), $Line.extent(T, right)), $Line.extent(T, $Line.append(T, left, right)),
    $Line.extent_append(T, left, right))

def $Line.sum_below(-T: Data, +line: $Line<T>, +at: Nat, below: {Nat.is_lt(at, $Line.extent(T, line)) == True{} : Bool})
  -> $Line.Sum(T, $Line.extent(T, line), $Line.split(T, line, at)):
  match line at:
    case $Line{_, _} 0n: {==}
    case _ 1n+_: $Line.sum_of_rejoined(T, line, $Line.split(T, line, at), $Line.append_split(T, line, at, below))

def $Line.sum_at_end(-T: Data, +line: $Line<T>)
  -> $Line.Sum(T, $Line.extent(T, line), $Line.split(T, line, $Line.extent(T, line))):
  match line:
    case $Line{0n, _}: {==}
    case $Line{1n+a, row}:
      -b = Nat.sub(a, 1n+a)
      %$Nat.cast_past(n => $Row(T, n), a, b, row) : $Line.Sum(T, 1n+a, $Line.parts(T, line, a, b, _));
      %$Nat.is_eq_self(a) : $Line.Sum(T, 1n+a, $unless_stopped($Line<T> & $Line<T>, _, (line, $Line.none_of(T, line))));
      Nat.add_zero(1n+a)

def $Line.sum_of_cut(-T: Data, +line: $Line<T>, +at: Nat)
  -> $Line.Sum(T, $Line.extent(T, line), $Line.split(T, line, Nat.min(at, $Line.extent(T, line)))):
  +extent = $Line.extent(T, line)
  match $Nat.min_cases(at, extent):
    case Inl{below}: $Line.sum_below(T, line, Nat.min(at, extent), below)
    case Inr{same}: %same : $Line.Sum(T, extent, $Line.split(T, line, _)); $Line.sum_at_end(T, line)

# That the slice in a result has this length.
def Slice.HasLength(-T: Data, -A: Type, length: Nat, result: Slice<T> & A) -> Data:
  (s, _) = result
  {length == Slice.length(T, s) : Nat}

# Two slices, with proofs that they are the parts of a cut and that their lengths add up.
def $Slice.Cut(-T: Data, length: Nat, parts: Slice<T> & Slice<T>) -> Type:
  &lo: FrozenSlice<T> -> &hi: FrozenSlice<T> ->
    {(Slice.thaw(T, lo), Slice.thaw(T, hi)) == parts : Slice<T> & Slice<T>}
      & {Nat.add(Slice.length(T, Slice.thaw(T, lo)), Slice.length(T, Slice.thaw(T, hi))) == length : Nat}

def $Slice.cut_of_lines(-T: Data, -length: Nat, parts: $Line<T> & $Line<T>, sum: $Line.Sum(T, length, parts))
  -> $Slice.Cut(T, length, $Slice.both(T, parts)):
  (left, right) = parts
  (Slice.freeze(T, $Slice.of(T, left)), Slice.freeze(T, $Slice.of(T, right)), {==},
    Equal.sym(Nat, length, Nat.add($Line.extent(T, left), $Line.extent(T, right)), sum))

def $Slice.cut(-T: Data, s: Slice<T>, +count: U32, +width: U32)
  -> $Slice.Cut(T, Slice.length(T, s), Tensor.cut(T, 1n, s, 0n, count, width)):
  +at = Nat.mul(U32.to_nat(count), U32.to_nat(width))
  $Slice.by_line(T, any => $Slice.Cut(T, Slice.length(T, any), Tensor.cut(T, 1n, any, 0n, count, width)), s, +line =>
    $Slice.cut_of_lines(T, $Line.extent(T, line), $Line.split(T, line, Nat.min(at, $Line.extent(T, line))),
      $Line.sum_of_cut(T, line, at)))

def $Slice.length_of_joined(-T: Data, -m: Nat, -n: Nat, left: Slice<T>, right: Slice<T>,
  of_left: {m == Slice.length(T, left) : Nat}, of_right: {n == Slice.length(T, right) : Nat})
  -> {Nat.add(m, n) == Slice.length(T, Slice.join(T, left, right)) : Nat}:
  -joined = Slice.length(T, Slice.join(T, left, right))
  %Equal.sym(Nat, m, Slice.length(T, left), of_left) : {Nat.add(_, n) == joined : Nat};
  %Equal.sym(Nat, n, Slice.length(T, right), of_right) : {Nat.add(Slice.length(T, left), _) == joined : Nat};
  Slice.length_join(T, left, right)

def $Slice.length_of_both(-T: Data, -A: Data, -op: A -> A -> A, -m: Nat, -n: Nat, l: Slice<T> & A, r: Slice<T> & A,
  of_left: Slice.HasLength(T, A, m, l), of_right: Slice.HasLength(T, A, n, r))
  -> Slice.HasLength(T, A, Nat.add(m, n), ((left, a) = l; (right, b) = r; (Slice.join(T, left, right), op(a, b)))):
  match l r:
    case (left, _), (right, _): $Slice.length_of_joined(T, m, n, left, right, of_left, of_right)

def $Slice.length_with_rest(-T: Data, -A: Data, -m: Nat, l: Slice<T> & A, rest: Slice<T>,
  of_left: Slice.HasLength(T, A, m, l))
  -> Slice.HasLength(T, A, Nat.add(m, Slice.length(T, rest)), ((done, value) = l; (Slice.join(T, done, rest), value))):
  (done, _) = l
  $Slice.length_of_joined(T, m, Slice.length(T, rest), done, rest, of_left, {==})

def $Slice.tree(~T: Data, ~A: Data, ~E: Data, ~width: E -> U32, ~op: A -> A -> A,
  ~body: E -> U32 -> Slice<T> -> Slice<T> & A, depth: Nat, env: E, first: U32, count: U32, s: Slice<T>) -> Slice<T> & A:
  $Range.tree(~Slice<T>, ~A, ~E, ~(e => k => v => Tensor.cut(T, 1n, v, 0n, k, width(e))),
    ~(l => r => Slice.join(T, l, r)), ~op, ~body, depth, env, first, count, s)

def $Slice.tree_length(~T: Data, ~A: Data, ~E: Data, ~width: E -> U32, ~op: A -> A -> A,
  ~body: E -> U32 -> Slice<T> -> Slice<T> & A,
  ~keeps: @e: E -> @i: U32 -> @s: Slice<T> -> Slice.HasLength(T, A, Slice.length(T, s), body(e, i, s)),
  +depth: Nat, +env: E, +first: U32, +count: U32, +f: FrozenSlice<T>)
  -> Slice.HasLength(T, A, Slice.length(T, Slice.thaw(T, f)),
    $Slice.tree(~T, ~A, ~E, ~width, ~op, ~body, depth, env, first, count, Slice.thaw(T, f))):
  match depth:
    case 0n: keeps(env, first, Slice.thaw(T, f))
    case 1n+p:
      +half = U32.shln(1, p)
      +middle +rest = U32.add(first, half) U32.sub(count, half)
      if U32.is_le(count, half):
        $Slice.tree_length(~T, ~A, ~E, ~width, ~op, ~body, ~keeps, p, env, first, count, f)
      else:
        (+lo, +hi, are_parts, sum) = $Slice.cut(T, Slice.thaw(T, f), half, width(env))
        -tree: U32 -> U32 -> Slice<T> -> Slice<T> & A = from => size => s =>
          $Slice.tree(~T, ~A, ~E, ~width, ~op, ~body, p, env, from, size, s)
        -Claim: Nat -> Slice<T> & Slice<T> -> Data = length => parts => Slice.HasLength(T, A, length, (
          (front, back) = parts
          (left, a) = tree(first, half, front)
          (right, b) = tree(middle, rest, back)
          (Slice.join(T, left, right), op(a, b))))
        %are_parts : Claim(Slice.length(T, Slice.thaw(T, f)), _);
        %sum : Claim(_, (Slice.thaw(T, lo), Slice.thaw(T, hi)));
        $Slice.length_of_both(T, A, op, Slice.length(T, Slice.thaw(T, lo)), Slice.length(T, Slice.thaw(T, hi)),
          $Slice.tree(~T, ~A, ~E, ~width, ~op, ~body, p, env, first, half, Slice.thaw(T, lo)),
          $Slice.tree(~T, ~A, ~E, ~width, ~op, ~body, p, env, middle, rest, Slice.thaw(T, hi)),
          $Slice.tree_length(~T, ~A, ~E, ~width, ~op, ~body, ~keeps, p, env, first, half, lo),
          $Slice.tree_length(~T, ~A, ~E, ~width, ~op, ~body, ~keeps, p, env, middle, rest, hi))

# The loop that a `parallel for` stands for, if its iterations own `width(env)` cells each of one slice.
def Slice.fork(~T: Data, ~A: Data, ~E: Data, ~width: E -> U32, ~op: A -> A -> A,
  ~body: E -> U32 -> Slice<T> -> Slice<T> & A, env: E, count: U32, s: Slice<T>, none: A) -> Slice<T> & A:
  Range.fork(~Slice<T>, ~A, ~E, ~(e => k => v => Tensor.cut(T, 1n, v, 0n, k, width(e))),
    ~(l => r => Slice.join(T, l, r)), ~op, ~body, env, count, s, none)

def $Slice.fork_length(~T: Data, ~A: Data, ~E: Data, ~width: E -> U32, ~op: A -> A -> A,
  ~body: E -> U32 -> Slice<T> -> Slice<T> & A,
  ~keeps: @e: E -> @i: U32 -> @s: Slice<T> -> Slice.HasLength(T, A, Slice.length(T, s), body(e, i, s)),
  +env: E, +count: U32, +f: FrozenSlice<T>, -none: A)
  -> Slice.HasLength(T, A, Slice.length(T, Slice.thaw(T, f)),
    Slice.fork(~T, ~A, ~E, ~width, ~op, ~body, env, count, Slice.thaw(T, f), none)):
  if U32.is_zero(count):
    {==}
  else:
    +depth = $Bulk.depth(count)
    (+lo, +hi, are_parts, sum) = $Slice.cut(T, Slice.thaw(T, f), count, width(env))
    -Claim: Nat -> Slice<T> & Slice<T> -> Data = length => parts => Slice.HasLength(T, A, length, (
      (share, rest) = parts
      (done, value) = $Slice.tree(~T, ~A, ~E, ~width, ~op, ~body, depth, env, 0, count, share)
      (Slice.join(T, done, rest), value)))
    %are_parts : Claim(Slice.length(T, Slice.thaw(T, f)), _);
    %sum : Claim(_, (Slice.thaw(T, lo), Slice.thaw(T, hi)));
    $Slice.length_with_rest(T, A, Slice.length(T, Slice.thaw(T, lo)),
      $Slice.tree(~T, ~A, ~E, ~width, ~op, ~body, depth, env, 0, count, Slice.thaw(T, lo)), Slice.thaw(T, hi),
      $Slice.tree_length(~T, ~A, ~E, ~width, ~op, ~body, ~keeps, depth, env, 0, count, lo))

def $Slice.length_of_first(-T: Data, -A: Data, -length: Nat, result: Slice<T> & A,
  e: Slice.HasLength(T, A, length, result)) -> {length == Slice.length(T, ((s, _) = result; s)) : Nat}:
  (_, _) = result
  e

# If each iteration keeps the length of its share, the loop keeps that of the slice.
def Slice.fork_length(~T: Data, ~A: Data, ~E: Data, ~width: E -> U32, ~op: A -> A -> A,
  ~body: E -> U32 -> Slice<T> -> Slice<T> & A,
  ~keeps: @e: E -> @i: U32 -> @s: Slice<T> -> Slice.HasLength(T, A, Slice.length(T, s), body(e, i, s)),
  +env: E, +count: U32, +f: FrozenSlice<T>, +none: A)
  -> {Slice.length(T, Slice.thaw(T, f)) == Slice.length(T,
    ((s, _) = Slice.fork(~T, ~A, ~E, ~width, ~op, ~body, env, count, Slice.thaw(T, f), none); s)) : Nat}:
  $Slice.length_of_first(T, A, Slice.length(T, Slice.thaw(T, f)),
    Slice.fork(~T, ~A, ~E, ~width, ~op, ~body, env, count, Slice.thaw(T, f), none),
    $Slice.fork_length(~T, ~A, ~E, ~width, ~op, ~body, ~keeps, env, count, f, none))
