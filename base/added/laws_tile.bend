# Proved laws of tiles. The simpler side of each is on the left, ready for `%`.

# The numbers of rows and of columns, for use in statements.
def Tile.height(-T: Data, t: Tile<T>) -> Nat:
  Tensor.length(T, 2n, t, 0n)

def Tile.width(-T: Data, t: Tile<T>) -> Nat:
  Tensor.length(T, 2n, t, 1n)

def Tile.rejoin_rows(-T: Data, parts: Tile<T> & Tile<T>) -> Tile<T>:
  (top, bottom) = parts
  Tile.join_rows(T, top, bottom)

def Tile.rejoin_cols(-T: Data, parts: Tile<T> & Tile<T>) -> Tile<T>:
  (left, right) = parts
  Tile.join_cols(T, left, right)

def Tile.get_set(-T: Data, t: Tile<T>, +row: U32, +column: U32, -v: T)
  -> {(Tile.set(T, t, row, column, v), v) == Tile.get(T, Tile.set(T, t, row, column, v), row, column) : Tile<T> & T}:
  Tensor.get_set(T, 2n, t, [row, column], v)

def $Tile.of(-T: Data, cells: $Cells<T, 1n>) -> Tile<T>:
  $Tensor{$Frozen{1n, {==}, cells}}

def $Tile.by_cells(-T: Data, -P: Tile<T> -> Tile<T> -> Type, first: Tile<T>, second: Tile<T>,
  proof: @xs: $Cells<T, 1n> -> @ys: $Cells<T, 1n> -> P($Tile.of(T, xs), $Tile.of(T, ys))) -> P(first, second):
  $Tensor.by_rank(T, 2n, t => P(t, second), first, xs => $Tensor.by_rank(T, 2n, P($Tile.of(T, xs)), second, proof(xs)))

def $Cells.extent(-T: Data, cells: $Cells<T, 1n>, axis: Nat) -> Nat:
  $Nats.at($Cells.extents(T, 1n, cells), axis)

def $Cells.of_rows(-T: Data, c: Nat, rows: $Line<$Row(T, $Nat.before(c))>) -> $Cells<T, 1n>:
  $Cells{$Extent{c, Unit{}}, rows}

def $Cells.append_fitting(-T: Data, c: Nat, -top: $Line<$Row(T, $Nat.before(c))>,
  -bottom: $Line<$Row(T, $Nat.before(c))>)
  -> {$Cells.of_rows(T, c, $Line.append($Row(T, $Nat.before(c)), top, bottom))
    == $Cells.append(T, 1n, $Cells.of_rows(T, c, top), $Cells.of_rows(T, c, bottom)) : $Cells<T, 1n>}:
  -Rows : $Shape(1n) -> Data = any => $Line<$Block(T, 1n, any)>
  %$Nat.cast_same(first => Rows($Extent{first, Unit{}}), c, bottom) :
    {$Cells.of_rows(T, c, $Line.append($Row(T, $Nat.before(c)), top, bottom))
      == $Cells.stack(T, 1n, $Extent{c, Unit{}}, top,
        Maybe.bind(&2, Rows($Extent{c, Unit{}}), Rows($Extent{c, Unit{}}), _, y => Some{y})) : $Cells<T, 1n>};
  {==}

def $Cells.split_append(-T: Data, top: $Cells<T, 1n>, bottom: $Cells<T, 1n>, -at: Nat,
  fit: {$Cells.extent(T, top, 1n) == $Cells.extent(T, bottom, 1n) : Nat}, seam: {$Cells.extent(T, top, 0n) == at : Nat},
  p: $Nat.IsPositive($Cells.extent(T, top, 0n)), q: $Nat.IsPositive($Cells.extent(T, bottom, 0n)))
  -> {(top, bottom) == $Cells.split(T, 1n, $Cells.append(T, 1n, top, bottom), at) : $Cells<T, 1n> & $Cells<T, 1n>}:
  match top bottom:
    case $Cells{$Extent{c, Unit{}}, upper} $Cells{$Extent{d, Unit{}}, lower}:
      -Parts = $Cells<T, 1n> & $Cells<T, 1n>
      -Claim : Nat -> Type = n => @rows: $Line<$Row(T, $Nat.before(n))> -> $Line.HasCells($Row(T, $Nat.before(n)), rows) ->
        {(top, $Cells.of_rows(T, n, rows))
          == $Cells.split(T, 1n, $Cells.append(T, 1n, top, $Cells.of_rows(T, n, rows)), at) : Parts}
      proof : Claim(d) = (%fit : Claim(_); rows => has_rows =>
        %$Cells.append_fitting(T, c, upper, rows) :
          {(top, $Cells.of_rows(T, c, rows)) == $Cells.split(T, 1n, _, at) : Parts};
        %$Line.split_append($Row(T, $Nat.before(c)), upper, rows, at, seam, p, has_rows) :
          {(top, $Cells.of_rows(T, c, rows)) == $Cells.both(T, 1n, $Extent{c, Unit{}}, _) : Parts};
        {==})
      proof(lower, q)

def Tile.split_join_rows(-T: Data, top: Tile<T>, bottom: Tile<T>, -at: U32,
  fit: {Tile.width(T, top) == Tile.width(T, bottom) : Nat}, seam: {Tile.height(T, top) == U32.to_nat(at) : Nat},
  top_has_rows: {Nat.is_lt(0n, Tile.height(T, top)) == True{} : Bool},
  bottom_has_rows: {Nat.is_lt(0n, Tile.height(T, bottom)) == True{} : Bool})
  -> {(top, bottom) == Tile.split_rows(T, Tile.join_rows(T, top, bottom), at) : Tile<T> & Tile<T>}:
  -Claim : Tile<T> -> Tile<T> -> Type = t => b =>
    {Tile.width(T, t) == Tile.width(T, b) : Nat} -> {Tile.height(T, t) == U32.to_nat(at) : Nat}
      -> $Nat.IsPositive(Tile.height(T, t)) -> $Nat.IsPositive(Tile.height(T, b))
      -> {(t, b) == Tile.split_rows(T, Tile.join_rows(T, t, b), at) : Tile<T> & Tile<T>}
  $Tile.by_cells(T, Claim, top, bottom, xs => ys => e => f => p => q =>
    %$Cells.split_append(T, xs, ys, U32.to_nat(at), e, f, p, q) :
      {($Tile.of(T, xs), $Tile.of(T, ys)) == $Tensor.both(T, 2n, 1n, {==}, 0n, _) : Tile<T> & Tile<T>};
    {==})(fit, seam, top_has_rows, bottom_has_rows)

# That `whole` is the join of `parts`, along the first axis.
def $Cells.Rejoins(-T: Data, -whole: $Cells<T, 1n>, parts: $Cells<T, 1n> & $Cells<T, 1n>) -> Data:
  (top, bottom) = parts
  {whole == $Cells.append(T, 1n, top, bottom) : $Cells<T, 1n>}

def $Cells.rejoins(-T: Data, c: Nat, -rows: $Line<$Row(T, $Nat.before(c))>,
  parts: $Line<$Row(T, $Nat.before(c))> & $Line<$Row(T, $Nat.before(c))>,
  e: $Line.Rejoins($Row(T, $Nat.before(c)), rows, parts))
  -> $Cells.Rejoins(T, $Cells.of_rows(T, c, rows), $Cells.both(T, 1n, $Extent{c, Unit{}}, parts)):
  (top, bottom) = parts
  %$Cells.append_fitting(T, c, top, bottom) : {$Cells.of_rows(T, c, rows) == _ : $Cells<T, 1n>};
  %e : {$Cells.of_rows(T, c, rows) == $Cells.of_rows(T, c, _) : $Cells<T, 1n>};
  {==}

def $Cells.append_split(-T: Data, cells: $Cells<T, 1n>, +at: Nat,
  inside: {$Nat.is_inside(at, $Cells.extent(T, cells, 0n)) == True{} : Bool})
  -> $Cells.Rejoins(T, cells, $Cells.split(T, 1n, cells, at)):
  $Cells{$Extent{c, Unit{}}, rows} = cells
  $Cells.rejoins(T, c, rows, $Line.split($Row(T, $Nat.before(c)), rows, at),
    $Line.append_split($Row(T, $Nat.before(c)), rows, at, inside))

def $Tile.rejoins_rows(-T: Data, -cells: $Cells<T, 1n>, parts: $Cells<T, 1n> & $Cells<T, 1n>,
  e: $Cells.Rejoins(T, cells, parts))
  -> {$Tile.of(T, cells) == Tile.rejoin_rows(T, $Tensor.both(T, 2n, 1n, {==}, 0n, parts)) : Tile<T>}:
  (_, _) = parts
  %e : {$Tile.of(T, cells) == $Tile.of(T, _) : Tile<T>};
  {==}

def Tile.join_split_rows(-T: Data, t: Tile<T>, +at: U32,
  inside: {U32.is_inside(at, Tile.height(T, t)) == True{} : Bool})
  -> {t == Tile.rejoin_rows(T, Tile.split_rows(T, t, at)) : Tile<T>}:
  -Claim : Tile<T> -> Type = any =>
    {U32.is_inside(at, Tile.height(T, any)) == True{} : Bool}
      -> {any == Tile.rejoin_rows(T, Tile.split_rows(T, any, at)) : Tile<T>}
  $Tensor.by_rank(T, 2n, Claim, t, +cells => e =>
    $Tile.rejoins_rows(T, cells, $Cells.split(T, 1n, cells, U32.to_nat(at)),
      $Cells.append_split(T, cells, U32.to_nat(at), e)))(inside)

# The columns of a tile are the rows of its transpose.

def $Cells.turn(-T: Data, cells: $Cells<T, 1n>) -> $Cells<T, 1n>:
  $Cells.exchange(T, 1n, cells, 1n)

def $Cells.turn_twice(-T: Data, cells: $Cells<T, 1n>) -> {cells == $Cells.turn(T, $Cells.turn(T, cells)) : $Cells<T, 1n>}:
  $Cells{$Extent{c, rest}, $Line{r, grid}} = cells
  %$Grid.transpose_twice(T, $Nat.before(r), $Nat.before(c), grid) :
    {cells == $Cells{$Extent{c, rest}, $Line{r, _}} : $Cells<T, 1n>};
  {==}

def $Tile.SplitJoinColumns(-T: Data, -at: U32, -left: Tile<T>, -right: Tile<T>) -> Type:
  {Tile.height(T, left) == Tile.height(T, right) : Nat} -> {Tile.width(T, left) == U32.to_nat(at) : Nat}
    -> $Nat.IsPositive(Tile.width(T, left)) -> $Nat.IsPositive(Tile.width(T, right))
    -> {(left, right) == Tile.split_cols(T, Tile.join_cols(T, left, right), at) : Tile<T> & Tile<T>}

def $Tile.split_join_columns(-T: Data, -at: U32, +xs: $Cells<T, 1n>, +ys: $Cells<T, 1n>)
  -> $Tile.SplitJoinColumns(T, at, $Tile.of(T, xs), $Tile.of(T, ys)):
  match xs ys:
    case $Cells{$Extent{_, _}, $Line{_, _}} $Cells{$Extent{_, _}, $Line{_, _}}:
      -Parts = Tile<T> & Tile<T>
      -left right = $Tile.of(T, xs) $Tile.of(T, ys)
      fit => seam => p => q =>
        %$Cells.turn_twice(T, $Cells.append(T, 1n, $Cells.turn(T, xs), $Cells.turn(T, ys))) :
          {(left, right) == $Tensor.both(T, 2n, 1n, {==}, 1n, $Cells.split(T, 1n, _, U32.to_nat(at))) : Parts};
        %$Cells.split_append(T, $Cells.turn(T, xs), $Cells.turn(T, ys), U32.to_nat(at), fit, seam, p, q) :
          {(left, right) == $Tensor.both(T, 2n, 1n, {==}, 1n, _) : Parts};
        %$Cells.turn_twice(T, xs) :
          {(left, right) == ($Tile.of(T, _), $Tile.of(T, $Cells.turn(T, $Cells.turn(T, ys)))) : Parts};
        %$Cells.turn_twice(T, ys) : {(left, right) == (left, $Tile.of(T, _)) : Parts};
        {==}

def Tile.split_join_cols(-T: Data, left: Tile<T>, right: Tile<T>, -at: U32,
  fit: {Tile.height(T, left) == Tile.height(T, right) : Nat}, seam: {Tile.width(T, left) == U32.to_nat(at) : Nat},
  left_has_columns: {Nat.is_lt(0n, Tile.width(T, left)) == True{} : Bool},
  right_has_columns: {Nat.is_lt(0n, Tile.width(T, right)) == True{} : Bool})
  -> {(left, right) == Tile.split_cols(T, Tile.join_cols(T, left, right), at) : Tile<T> & Tile<T>}:
  $Tile.by_cells(T, l => r => $Tile.SplitJoinColumns(T, at, l, r), left, right,
    xs => ys => $Tile.split_join_columns(T, at, xs, ys))(fit, seam, left_has_columns, right_has_columns)

def $Tile.rejoins_columns(-T: Data, -turned: $Cells<T, 1n>, parts: $Cells<T, 1n> & $Cells<T, 1n>,
  e: $Cells.Rejoins(T, turned, parts))
  -> {$Tile.of(T, $Cells.turn(T, turned)) == Tile.rejoin_cols(T, $Tensor.both(T, 2n, 1n, {==}, 1n, parts)) : Tile<T>}:
  (top, bottom) = parts
  -whole = $Tile.of(T, $Cells.turn(T, turned))
  %$Cells.turn_twice(T, top) :
    {whole == $Tile.of(T, $Cells.turn(T, $Cells.append(T, 1n, _, $Cells.turn(T, $Cells.turn(T, bottom))))) : Tile<T>};
  %$Cells.turn_twice(T, bottom) : {whole == $Tile.of(T, $Cells.turn(T, $Cells.append(T, 1n, top, _))) : Tile<T>};
  %e : {whole == $Tile.of(T, $Cells.turn(T, _)) : Tile<T>};
  {==}

def $Tile.JoinSplitColumns(-T: Data, -at: U32, -t: Tile<T>) -> Type:
  {U32.is_inside(at, Tile.width(T, t)) == True{} : Bool} -> {t == Tile.rejoin_cols(T, Tile.split_cols(T, t, at)) : Tile<T>}

def $Tile.join_split_columns(-T: Data, +at: U32, +cells: $Cells<T, 1n>) -> $Tile.JoinSplitColumns(T, at, $Tile.of(T, cells)):
  $Cells{$Extent{_, _}, $Line{_, _}} = cells
  +turned = $Cells.turn(T, cells)
  inside =>
    %$Tile.rejoins_columns(T, turned, $Cells.split(T, 1n, turned, U32.to_nat(at)),
      $Cells.append_split(T, turned, U32.to_nat(at), inside)) : {$Tile.of(T, cells) == _ : Tile<T>};
    %$Cells.turn_twice(T, cells) : {$Tile.of(T, cells) == $Tile.of(T, _) : Tile<T>};
    {==}

def Tile.join_split_cols(-T: Data, t: Tile<T>, +at: U32, inside: {U32.is_inside(at, Tile.width(T, t)) == True{} : Bool})
  -> {t == Tile.rejoin_cols(T, Tile.split_cols(T, t, at)) : Tile<T>}:
  $Tensor.by_rank(T, 2n, any => $Tile.JoinSplitColumns(T, at, any), t, cells => $Tile.join_split_columns(T, at, cells))(inside)
