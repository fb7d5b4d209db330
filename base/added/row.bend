# Rows of a known length, of which the model of tensors is made. No run ever builds one.
#
# The length is part of the type, so every value is well formed: no row is empty and no tensor is ragged, and
# their laws need no such hypothesis.

type $Row.One<-T: Data> is Data:
  $One{+value: T}

type $Row.More<-T: Data, -last: Nat> is Data:
  $More{+head: T, +tail: $Row(T, last)}

# Cells numbered from 0 to `last`.
def $Row(-T: Data, last: Nat) -> Data:
  match last:
    case 0n: $Row.One<T>
    case 1n+p: $Row.More<T, p>

# x at the index n, if that is m.
def $Nat.cast(-P: Nat -> Data, m: Nat, n: Nat, x: P(m)) -> Maybe<&2, P(n)>:
  match m n:
    case 0n 0n: Some{x}
    case 1n+p 1n+q: $Nat.cast(k => P(1n+k), p, q, x)
    case _ _: None{}

def $Row.replicate(-T: Data, last: Nat, +v: T) -> $Row(T, last):
  match last:
    case 0n: $One{v}
    case 1n+p: $More{v, $Row.replicate(T, p, v)}

def $Row.read(-T: Data, last: Nat, row: $Row(T, last), i: Nat) -> T:
  match last row i:
    case 0n $One{x} _: x
    case 1n+p $More{x, _} 0n: x
    case 1n+p $More{_, rest} 1n+j: $Row.read(T, p, rest, j)

def $Row.write(-T: Data, last: Nat, row: $Row(T, last), i: Nat, v: T) -> $Row(T, last):
  match last row i:
    case 0n $One{_} _: $One{v}
    case 1n+p $More{_, rest} 0n: $More{v, rest}
    case 1n+p $More{x, rest} 1n+j: $More{x, $Row.write(T, p, rest, j, v)}

def $Row.append(-T: Data, a: Nat, -b: Nat, xs: $Row(T, a), ys: $Row(T, b)) -> $Row(T, 1n+Nat.add(a, b)):
  match a xs:
    case 0n $One{x}: $More{x, ys}
    case 1n+p $More{x, rest}: $More{x, $Row.append(T, p, b, rest, ys)}

def $Row.front(-T: Data, a: Nat, -b: Nat, row: $Row(T, 1n+Nat.add(a, b))) -> $Row(T, a):
  match a row:
    case 0n $More{x, _}: $One{x}
    case 1n+p $More{x, rest}: $More{x, $Row.front(T, p, b, rest)}

def $Row.back(-T: Data, a: Nat, -b: Nat, row: $Row(T, 1n+Nat.add(a, b))) -> $Row(T, b):
  match a row:
    case 0n $More{_, rest}: rest
    case 1n+p $More{_, rest}: $Row.back(T, p, b, rest)

def $Row.to_list(-T: Data, last: Nat, row: $Row(T, last)) -> List<&2, T>:
  match last row:
    case 0n $One{x}: [x]
    case 1n+p $More{x, rest}: x <> $Row.to_list(T, p, rest)

# The last cell of an array of this depth.
def $Row.last_of_tree(depth: Nat) -> Nat:
  match depth:
    case 0n: 0n
    case 1n+p:
      +half = $Row.last_of_tree(p)
      1n+Nat.add(half, half)

def $Row.to_tree(-T: Data, +depth: Nat, row: $Row(T, $Row.last_of_tree(depth))) -> Array<T>:
  match depth:
    case 0n: ALeaf{$Row.read(T, 0n, row, 0n)}
    case 1n+p:
      +half +cells = $Row.last_of_tree(p) row
      ANode{$Row.to_tree(T, p, $Row.front(T, half, half, cells)), $Row.to_tree(T, p, $Row.back(T, half, half, cells))}

# Rows numbered from 0 to r, of columns numbered from 0 to c.
def $Grid(-T: Data, r: Nat, -c: Nat) -> Data:
  $Row($Row(T, c), r)

def $Grid.one_column(-T: Data, r: Nat, column: $Row(T, r)) -> $Grid(T, r, 0n):
  match r column:
    case 0n $One{x}: $One{$One{x}}
    case 1n+p $More{x, xs}: $More{$One{x}, $Grid.one_column(T, p, xs)}

def $Grid.add_column(-T: Data, r: Nat, -c: Nat, column: $Row(T, r), grid: $Grid(T, r, c)) -> $Grid(T, r, 1n+c):
  match r column grid:
    case 0n $One{x} $One{row}: $One{$More{x, row}}
    case 1n+p $More{x, xs} $More{row, rest}: $More{$More{x, row}, $Grid.add_column(T, p, c, xs, rest)}

def $Grid.transpose(-T: Data, +r: Nat, +c: Nat, grid: $Grid(T, r, c)) -> $Grid(T, c, r):
  match r grid:
    case 0n $One{row}: $Grid.one_column(T, c, row)
    case 1n+p $More{row, rest}: $Grid.add_column(T, c, p, row, $Grid.transpose(T, p, c, rest))

# Where a run stops, a model is stuck on this law. It proves nothing new: a total def could give its argument.
law $stopped:
  for -A: Type
  for x: A
  A

def $unless_stopped(-A: Type, goes_on: Bool, x: A) -> A:
  match goes_on:
    case True{}: x
    case False{}: $stopped(A, x)

def $Nat.before(n: Nat) -> Nat:
  match n:
    case 0n: 0n
    case 1n+p: p

# The place that i names on an axis of this extent.
def $Nat.wrap(extent: Nat, i: Nat) -> Nat:
  Nat.mod(i, 1n+$Nat.before(extent))

# What lies along one axis. With an extent of 0 it holds a spare, which every index names, so that reading an empty
# tensor proves nothing.
type $Line<-T: Data> is Data:
  $Line{+extent: Nat, +row: $Row(T, $Nat.before(extent))}

def $Line.extent(-T: Data, line: $Line<T>) -> Nat:
  $Line{extent, _} = line
  extent

def $Line.get(-T: Data, line: $Line<T>, i: Nat) -> T:
  $Line{extent, row} = line
  $Row.read(T, $Nat.before(extent), row, $Nat.wrap(extent, i))

def $Line.to_list(-T: Data, line: $Line<T>) -> List<&2, T>:
  match line:
    case $Line{0n, _}: []
    case $Line{1n+last, row}: $Row.to_list(T, last, row)

def $Line.append(-T: Data, left: $Line<T>, right: $Line<T>) -> $Line<T>:
  match left right:
    case $Line{0n, _} _: right
    case $Line{1n+a, xs} $Line{0n, _}: left
    case $Line{1n+a, xs} $Line{1n+b, ys}: $Line{2n+Nat.add(a, b), $Row.append(T, a, b, xs, ys)}

def $Line.none_of(-T: Data, line: $Line<T>) -> $Line<T>:
  $Line{0n, $One{$Line.get(T, line, 0n)}}

# The split after cell a. `cast` has the cells if the last lies b further on than the next.
def $Line.parts(-T: Data, +whole: $Line<T>, +a: Nat, b: Nat, cast: Maybe<&2, $Row(T, 1n+Nat.add(a, b))>)
  -> $Line<T> & $Line<T>:
  match cast:
    case None{}:
      $unless_stopped($Line<T> & $Line<T>, Nat.is_eq(1n+a, $Line.extent(T, whole)), (whole, $Line.none_of(T, whole)))
    case Some{+row}: ($Line{1n+a, $Row.front(T, a, b, row)}, $Line{1n+b, $Row.back(T, a, b, row)})

def $Line.split(-T: Data, +line: $Line<T>, +at: Nat) -> $Line<T> & $Line<T>:
  match line at:
    case $Line{_, _} 0n: ($Line.none_of(T, line), line)
    case $Line{extent, row} 1n+a:
      +b = Nat.sub($Nat.before(extent), at)
      $Line.parts(T, line, a, b, $Nat.cast(n => $Row(T, n), $Nat.before(extent), 1n+Nat.add(a, b), row))
