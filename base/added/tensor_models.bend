# The cells of a tensor, as its model has them: rows of rows. No run ever builds any of this.

def $Nats(numbers: List<&2, U32>) -> List<&2, Nat>:
  match numbers:
    case []: []
    case x <> rest: U32.to_nat(x) <> $Nats(rest)

# The number for an axis, or 0 if the list is too short.
def $Nats.at(numbers: List<&2, Nat>, axis: Nat) -> Nat:
  Maybe.default(&2, Nat, List.get(&2, Nat, numbers, axis), 0n)

def $Nats.rest(numbers: List<&2, Nat>) -> List<&2, Nat>:
  List.tail(&2, Nat, numbers)

def $Nats.set(numbers: List<&2, Nat>, axis: Nat, x: Nat) -> List<&2, Nat>:
  List.set(&2, Nat, numbers, axis, x)

def $Nats.insert(+numbers: List<&2, Nat>, +axis: Nat, x: Nat) -> List<&2, Nat>:
  List.append(&2, Nat, List.take(&2, Nat, numbers, axis), x <> List.drop(&2, Nat, numbers, axis))

def $Nats.remove(+numbers: List<&2, Nat>, +axis: Nat) -> List<&2, Nat>:
  List.append(&2, Nat, List.take(&2, Nat, numbers, axis), List.drop(&2, Nat, numbers, 1n+axis))

# Exchanges the first number with another.
def $Nats.exchange(+numbers: List<&2, Nat>, +axis: Nat) -> List<&2, Nat>:
  $Nats.set($Nats.set(numbers, axis, $Nats.at(numbers, 0n)), 0n, $Nats.at(numbers, axis))

def $Nats.is_eq(xs: List<&2, Nat>, ys: List<&2, Nat>) -> Bool:
  match xs ys:
    case Nil{} Nil{}: True{}
    case Con{x, more} Con{y, others}: Nat.is_eq(x, y) && $Nats.is_eq(more, others)
    case _ _: False{}

def $Nats.product(numbers: List<&2, Nat>) -> Nat:
  match numbers:
    case []: 1n
    case x <> rest: Nat.mul(x, $Nats.product(rest))

# The number of a cell in C order, and back.
def $Nats.flatten(extents: List<&2, Nat>, +at: List<&2, Nat>) -> Nat:
  match extents:
    case []: 0n
    case _ <> +rest: Nat.add(Nat.mul($Nats.at(at, 0n), $Nats.product(rest)), $Nats.flatten(rest, $Nats.rest(at)))

def $Nats.unflatten(extents: List<&2, Nat>, +number: Nat) -> List<&2, Nat>:
  match extents:
    case []: []
    case _ <> +rest:
      +each = $Nats.product(rest)
      Nat.div(number, each) <> $Nats.unflatten(rest, Nat.mod(number, each))

type $Shape.More<-axes: Nat> is Data:
  $Extent{+first: Nat, +rest: $Shape(axes)}

# An extent for each of so many axes.
def $Shape(axes: Nat) -> Data:
  match axes:
    case 0n: Unit
    case 1n+p: $Shape.More<p>

def $Shape.from_list(axes: Nat, +extents: List<&2, Nat>) -> $Shape(axes):
  match axes:
    case 0n: Unit{}
    case 1n+p: $Extent{$Nats.at(extents, 0n), $Shape.from_list(p, $Nats.rest(extents))}

def $Shape.to_list(axes: Nat, shape: $Shape(axes)) -> List<&2, Nat>:
  match axes shape:
    case 0n _: []
    case 1n+p $Extent{first, rest}: first <> $Shape.to_list(p, rest)

# x at the shape b, if that is a.
def $Shape.cast(axes: Nat, -P: $Shape(axes) -> Data, a: $Shape(axes), b: $Shape(axes), x: P(a)) -> Maybe<&2, P(b)>:
  match axes a b:
    case 0n Unit{} Unit{}: Some{x}
    case 1n+p $Extent{d, more} $Extent{e, others}:
      Maybe.bind(&2, P($Extent{e, more}), P(b), $Nat.cast(first => P($Extent{first, more}), d, e, x),
        y => $Shape.cast(p, rest => P($Extent{e, rest}), more, others, y))

# The cells of a shape. As in a `$Line`, an axis of extent 0 holds a spare.
def $Block(T: Data, axes: Nat, shape: $Shape(axes)) -> Data:
  match axes shape:
    case 0n _: T
    case 1n+p $Extent{first, rest}: $Row($Block(T, p, rest), $Nat.before(first))

def $Block.replicate(-T: Data, axes: Nat, shape: $Shape(axes), x: T) -> $Block(T, axes, shape):
  match axes shape:
    case 0n _: x
    case 1n+p $Extent{first, rest}:
      $Row.replicate($Block(T, p, rest), $Nat.before(first), $Block.replicate(T, p, rest, x))

def $Block.get(-T: Data, axes: Nat, shape: $Shape(axes), block: $Block(T, axes, shape), +at: List<&2, Nat>) -> T:
  match axes shape:
    case 0n _: block
    case 1n+p $Extent{first, rest}:
      $Block.get(T, p, rest, $Line.get($Block(T, p, rest), $Line{first, block}, $Nats.at(at, 0n)), $Nats.rest(at))

def $Block.set(-T: Data, axes: Nat, shape: $Shape(axes), +block: $Block(T, axes, shape), +at: List<&2, Nat>, x: T)
  -> $Block(T, axes, shape):
  match axes shape:
    case 0n _: x
    case 1n+p $Extent{first, rest}:
      +i = $Nat.wrap(first, $Nats.at(at, 0n))
      inner = $Block.set(T, p, rest, $Row.read($Block(T, p, rest), $Nat.before(first), block, i), $Nats.rest(at), x)
      $Row.write($Block(T, p, rest), $Nat.before(first), block, i, inner)

# All the cells of a tensor that has `inner` axes after its first.
type $Cells<-T: Data, -inner: Nat> is Data:
  $Cells{+shape: $Shape(inner), +line: $Line<$Block(T, inner, shape)>}

def $Cells.replicate(-T: Data, +inner: Nat, shape: $Shape(1n+inner), x: T) -> $Cells<T, inner>:
  $Extent{extent, rest} = shape
  $Cells{rest, $Line{extent, $Block.replicate(T, 1n+inner, shape, x)}}

def $Cells.extents(-T: Data, inner: Nat, cells: $Cells<T, inner>) -> List<&2, Nat>:
  $Cells{shape, line} = cells
  $Line.extent($Block(T, inner, shape), line) <> $Shape.to_list(inner, shape)

def $Cells.get(-T: Data, inner: Nat, cells: $Cells<T, inner>, at: List<&2, Nat>) -> T:
  $Cells{shape, $Line{extent, row}} = cells
  $Block.get(T, 1n+inner, $Extent{extent, shape}, row, at)

def $Cells.set(-T: Data, inner: Nat, cells: $Cells<T, inner>, at: List<&2, Nat>, x: T) -> $Cells<T, inner>:
  $Cells{shape, $Line{extent, row}} = cells
  $Cells{shape, $Line{extent, $Block.set(T, 1n+inner, $Extent{extent, shape}, row, at, x)}}

# Where each cell of a new tensor comes from in an old one.
type $Gather is Data:
  $AtIndex{+axis: Nat, +index: Nat}
  $NewAxis{+axis: Nat}
  $InRange{+axis: Nat, +from: Nat, +step: Nat}
  $Exchanged{+axis: Nat}
  $Regrouped{+new: List<&2, Nat>, +old: List<&2, Nat>}
  # The old tensor goes on, past `extent`, with the cells that take the place of a range.
  $Patched{+axis: Nat, +from: Nat, +to: Nat, +step: Nat, +extent: Nat}

def $Gather.source(gather: $Gather, +at: List<&2, Nat>) -> List<&2, Nat>:
  match gather:
    case $AtIndex{axis, index}: $Nats.insert(at, axis, index)
    case $NewAxis{axis}: $Nats.remove(at, axis)
    case $InRange{axis, from, step}: $Nats.set(at, axis, Nat.add(from, Nat.mul($Nats.at(at, axis), step)))
    case $Exchanged{axis}: $Nats.exchange(at, axis)
    case $Regrouped{new, old}: $Nats.unflatten(old, $Nats.flatten(new, at))
    case $Patched{axis, from, to, step, extent}:
      +i = $Nats.at(at, axis)
      if Nat.is_le(from, i) && Nat.is_lt(i, to) && Nat.is_eq(Nat.mod(Nat.sub(i, from), step), 0n):
        $Nats.set(at, axis, Nat.add(extent, Nat.div(Nat.sub(i, from), step)))
      else:
        at

type $Gathering<-T: Data> is Data:
  $Gathering{+gather: $Gather, +inner: Nat, +cells: $Cells<T, inner>}

# `at` has the last index first.
def $Gathering.get(-T: Data, gathering: $Gathering<T>, at: List<&2, Nat>) -> T:
  $Gathering{gather, inner, cells} = gathering
  $Cells.get(T, inner, cells, $Gather.source(gather, List.reverse(&2, Nat, at)))

# The blocks from index i on, within the one at `outer`.
def $Gathering.row(-T: Data, +axes: Nat, last: Nat, +shape: $Shape(axes), +from: $Gathering<T>, +i: Nat,
  +outer: List<&2, Nat>) -> $Row($Block(T, axes, shape), last):
  match axes last shape:
    case 0n 0n _: $One{$Gathering.get(T, from, i <> outer)}
    case 0n 1n+q _: $More{$Gathering.get(T, from, i <> outer), $Gathering.row(T, axes, q, shape, from, 1n+i, outer)}
    case 1n+p 0n $Extent{first, rest}: $One{$Gathering.row(T, p, $Nat.before(first), rest, from, 0n, i <> outer)}
    case 1n+p 1n+q $Extent{first, rest}:
      $More{$Gathering.row(T, p, $Nat.before(first), rest, from, 0n, i <> outer),
        $Gathering.row(T, axes, q, shape, from, 1n+i, outer)}

def $Cells.gather(-T: Data, +inner: Nat, +extents: List<&2, Nat>, from: $Gathering<T>) -> $Cells<T, inner>:
  $Cells{$Shape.from_list(inner, $Nats.rest(extents)), $Line{$Nats.at(extents, 0n),
    $Gathering.row(T, inner, $Nat.before($Nats.at(extents, 0n)), $Shape.from_list(inner, $Nats.rest(extents)), from, 0n,
      [])}}

# Exchanges the first axis with another. The second is written out, so that its laws are proved by induction.
def $Cells.exchange(-T: Data, +inner: Nat, +cells: $Cells<T, inner>, +axis: Nat) -> $Cells<T, inner>:
  match axis inner cells:
    case 0n _ _: cells
    case 1n 1n+p $Cells{$Extent{columns, rest}, $Line{rows, grid}}:
      $Cells{$Extent{rows, rest},
        $Line{columns, $Grid.transpose($Block(T, p, rest), $Nat.before(rows), $Nat.before(columns), grid)}}
    case _ _ _:
      $unless_stopped($Cells<T, inner>, Nat.is_le(axis, inner), $Cells.gather(T, inner,
        $Nats.exchange($Cells.extents(T, inner, cells), axis), $Gathering{$Exchanged{axis}, inner, cells}))

def $Cells.both(-T: Data, -inner: Nat, +shape: $Shape(inner),
  parts: $Line<$Block(T, inner, shape)> & $Line<$Block(T, inner, shape)>) -> $Cells<T, inner> & $Cells<T, inner>:
  (first, second) = parts
  ($Cells{shape, first}, $Cells{shape, second})

# This and the next work along the first axis.
def $Cells.split(-T: Data, -inner: Nat, cells: $Cells<T, inner>, at: Nat) -> $Cells<T, inner> & $Cells<T, inner>:
  $Cells{shape, line} = cells
  $Cells.both(T, inner, shape, $Line.split($Block(T, inner, shape), line, at))

def $Cells.stack(-T: Data, -inner: Nat, shape: $Shape(inner), first: $Line<$Block(T, inner, shape)>,
  cast: Maybe<&2, $Line<$Block(T, inner, shape)>>) -> $Cells<T, inner>:
  match cast:
    case None{}: $stopped($Cells<T, inner>, $Cells{shape, first})
    case Some{second}: $Cells{shape, $Line.append($Block(T, inner, shape), first, second)}

def $Cells.append(-T: Data, inner: Nat, first: $Cells<T, inner>, second: $Cells<T, inner>) -> $Cells<T, inner>:
  match first second:
    case $Cells{shape, line} $Cells{other, more}:
      $Cells.stack(T, inner, shape, line, $Shape.cast(inner, any => $Line<$Block(T, inner, any)>, other, shape, more))
