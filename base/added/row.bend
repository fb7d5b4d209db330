# Rows of a known length, of which the models of slices and tiles are made. No run ever builds one.
#
# The length is part of the type, so every value is well formed: no row is empty and no tile is ragged, and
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

# The last cell, counting row by row.
def $Grid.last(r: Nat, +c: Nat) -> Nat:
  match r:
    case 0n: c
    case 1n+p: 1n+Nat.add(c, $Grid.last(p, c))

def $Grid.from_row(-T: Data, r: Nat, +c: Nat, +row: $Row(T, $Grid.last(r, c))) -> $Grid(T, r, c):
  match r:
    case 0n: $One{row}
    case 1n+p:
      $More{$Row.front(T, c, $Grid.last(p, c), row), $Grid.from_row(T, p, c, $Row.back(T, c, $Grid.last(p, c), row))}

def $Grid.to_row(-T: Data, r: Nat, +c: Nat, grid: $Grid(T, r, c)) -> $Row(T, $Grid.last(r, c)):
  match r grid:
    case 0n $One{row}: row
    case 1n+p $More{row, rest}: $Row.append(T, c, $Grid.last(p, c), row, $Grid.to_row(T, p, c, rest))

def $Grid.to_list(-T: Data, r: Nat, +c: Nat, grid: $Grid(T, r, c)) -> List<&2, List<&2, T>>:
  match r grid:
    case 0n $One{row}: [$Row.to_list(T, c, row)]
    case 1n+p $More{row, rest}: $Row.to_list(T, c, row) <> $Grid.to_list(T, p, c, rest)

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

def $Nat.is_inside(at: Nat, extent: Nat) -> Bool:
  match at:
    case 0n: False{}
    case 1n+a: Nat.is_lt(1n+a, extent)

# A row with its length: the cells of a slice that is not empty, or the rows of a tile.
type $Filled<-T: Data> is Data:
  $Cells{+last: Nat, +row: $Row(T, last)}

# Where a run stops, a model is stuck on a law such as this. It proves nothing new: a total def could give two copies.
law $split_out_of_range:
  for -T: Data
  for cells: $Filled<T>
  $Filled<T> & $Filled<T>

def $Cells.length(-T: Data, f: $Filled<T>) -> Nat:
  $Cells{last, _} = f
  1n+last

def $Cells.wrap(last: Nat, i: U32) -> Nat:
  Nat.mod(U32.to_nat(i), 1n+last)

def $Cells.write(-T: Data, f: $Filled<T>, i: U32, v: T) -> $Filled<T>:
  $Cells{last, row} = f
  $Cells{last, $Row.write(T, last, row, $Cells.wrap(last, i), v)}

def $Cells.append(-T: Data, left: $Filled<T>, right: $Filled<T>) -> $Filled<T>:
  match left right:
    case $Cells{a, xs} $Cells{b, ys}: $Cells{1n+Nat.add(a, b), $Row.append(T, a, b, xs, ys)}

def $Cells.parts(-T: Data, whole: $Filled<T>, +a: Nat, b: Nat, cast: Maybe<&2, $Row(T, 1n+Nat.add(a, b))>)
  -> $Filled<T> & $Filled<T>:
  match cast:
    case None{}: $split_out_of_range(T, whole)
    case Some{+row}: ($Cells{a, $Row.front(T, a, b, row)}, $Cells{b, $Row.back(T, a, b, row)})

def $Cells.split(-T: Data, f: $Filled<T>, +at: Nat) -> $Filled<T> & $Filled<T>:
  match f at:
    case $Cells{last, row} 0n: $split_out_of_range(T, f)
    case $Cells{last, row} 1n+a:
      +b = Nat.sub(last, at)
      $Cells.parts(T, f, a, b, $Nat.cast(n => $Row(T, n), last, 1n+Nat.add(a, b), row))

def $Cells.size(-T: Data, f: $Filled<T>) -> U32:
  U32.from_nat($Cells.length(T, f))

def $Cells.get(-T: Data, f: $Filled<T>, i: U32) -> T:
  $Cells{last, row} = f
  $Row.read(T, last, row, $Cells.wrap(last, i))
