# Proved laws of tiles. The simpler side of each is on the left, ready for `%`.

# The numbers of rows and of columns, for use in statements.
def Tile.height(-T: Data, t: Tile<T>) -> Nat:
  $Tile{c, rows} = t
  $Cells.length($Row(T, c), rows)

def $run.Tile.height(-T: Data, t: Tile<T>) -> Nat:
  U32.to_nat(Pair.snd(Tile<T>, U32, Tile.rows(T, t)))

def Tile.width(-T: Data, t: Tile<T>) -> Nat:
  $Tile{c, _} = t
  1n+c

def $run.Tile.width(-T: Data, t: Tile<T>) -> Nat:
  U32.to_nat(Pair.snd(Tile<T>, U32, Tile.columns(T, t)))

def Tile.rejoin_rows(-T: Data, parts: Tile<T> & Tile<T>) -> Tile<T>:
  (top, bottom) = parts
  Tile.join_rows(T, top, bottom)

def Tile.rejoin_cols(-T: Data, parts: Tile<T> & Tile<T>) -> Tile<T>:
  (left, right) = parts
  Tile.join_cols(T, left, right)

def Tile.get_set(-T: Data, t: Tile<T>, +row: U32, +column: U32, -v: T)
  -> {(Tile.set(T, t, row, column, v), v) == Tile.get(T, Tile.set(T, t, row, column, v), row, column) : Tile<T> & T}:
  $Tile{c, rows} = t
  +cells +j = $Cells.get($Row(T, c), rows, row) $Cells.wrap(c, column)
  -written = Tile.set(T, t, row, column, v)
  %$Cells.get_write($Row(T, c), rows, row, $Row.write(T, c, cells, j, v)) :
    {(written, v) == (written, $Row.read(T, c, _, j)) : Tile<T> & T};
  %$Row.read_write(T, c, cells, j, v) : {(written, v) == (written, _) : Tile<T> & T};
  {==}

def $Tile.join_fitting(-T: Data, c: Nat, -top: $Filled<$Row(T, c)>, -bottom: $Filled<$Row(T, c)>)
  -> {$Tile{c, $Cells.append($Row(T, c), top, bottom)} == Tile.join_rows(T, $Tile{c, top}, $Tile{c, bottom}) : Tile<T>}:
  %$Nat.cast_same(n => $Filled<$Row(T, n)>, c, bottom) :
    {$Tile{c, $Cells.append($Row(T, c), top, bottom)} == $Tile.stack(T, c, top, $Tile{c, bottom}, _) : Tile<T>};
  {==}

def Tile.split_join_rows(-T: Data, top: Tile<T>, bottom: Tile<T>, -at: U32,
  fit: {Tile.width(T, top) == Tile.width(T, bottom) : Nat}, seam: {Tile.height(T, top) == U32.to_nat(at) : Nat})
  -> {(top, bottom) == Tile.split_rows(T, Tile.join_rows(T, top, bottom), at) : Tile<T> & Tile<T>}:
  match top bottom:
    case $Tile{c, upper} $Tile{d, lower}:
      -Parts = Tile<T> & Tile<T>
      -Claim : Nat -> Type = n => @rows: $Filled<$Row(T, n)> ->
        {(top, $Tile{n, rows}) == Tile.split_rows(T, Tile.join_rows(T, top, $Tile{n, rows}), at) : Parts}
      proof : Claim(d) = (%$Nat.succ_injective(c, d, fit) : Claim(_); rows =>
        %$Tile.join_fitting(T, c, upper, rows) : {(top, $Tile{c, rows}) == Tile.split_rows(T, _, at) : Parts};
        %$Cells.split_append($Row(T, c), upper, rows, U32.to_nat(at), seam) :
          {(top, $Tile{c, rows}) == $Tile.both(T, c, _) : Parts};
        {==})
      proof(lower)

def $Tile.rejoins(-T: Data, c: Nat, -rows: $Filled<$Row(T, c)>,
  parts: $Filled<$Row(T, c)> & $Filled<$Row(T, c)>,
  e: $Cells.Rejoins($Row(T, c), rows, parts))
  -> {$Tile{c, rows} == Tile.rejoin_rows(T, $Tile.both(T, c, parts)) : Tile<T>}:
  (top, bottom) = parts
  %$Tile.join_fitting(T, c, top, bottom) : {$Tile{c, rows} == _ : Tile<T>};
  %e : {$Tile{c, rows} == $Tile{c, _} : Tile<T>};
  {==}

def Tile.join_split_rows(-T: Data, t: Tile<T>, +at: U32,
  inside: {U32.is_inside(at, Tile.height(T, t)) == True{} : Bool})
  -> {t == Tile.rejoin_rows(T, Tile.split_rows(T, t, at)) : Tile<T>}:
  $Tile{c, rows} = t
  +cut = U32.to_nat(at)
  $Tile.rejoins(T, c, rows, $Cells.split($Row(T, c), rows, cut), $Cells.append_split($Row(T, c), rows, cut, inside))

# The columns of a tile are the rows of its transpose.

def $Tile.transpose_twice(-T: Data, t: Tile<T>) -> {t == $Tile.transpose(T, $Tile.transpose(T, t)) : Tile<T>}:
  $Tile{c, $Cells{r, grid}} = t
  %$Grid.transpose_twice(T, r, c, grid) : {t == $Tile{c, $Cells{r, _}} : Tile<T>};
  {==}

def Tile.split_join_cols(-T: Data, left: Tile<T>, right: Tile<T>, -at: U32,
  fit: {Tile.height(T, left) == Tile.height(T, right) : Nat}, seam: {Tile.width(T, left) == U32.to_nat(at) : Nat})
  -> {(left, right) == Tile.split_cols(T, Tile.join_cols(T, left, right), at) : Tile<T> & Tile<T>}:
  match left right:
    case $Tile{_, $Cells{_, _}} $Tile{_, $Cells{_, _}}:
      -Parts = Tile<T> & Tile<T>
      %$Tile.transpose_twice(T, Tile.join_rows(T, $Tile.transpose(T, left), $Tile.transpose(T, right))) :
        {(left, right) == $Tile.transpose_both(T, Tile.split_rows(T, _, at)) : Parts};
      %Tile.split_join_rows(T, $Tile.transpose(T, left), $Tile.transpose(T, right), at, fit, seam) :
        {(left, right) == $Tile.transpose_both(T, _) : Parts};
      %$Tile.transpose_twice(T, left) : {(left, right) == (_, $Tile.transpose(T, $Tile.transpose(T, right))) : Parts};
      %$Tile.transpose_twice(T, right) : {(left, right) == (left, _) : Parts};
      {==}

def $Tile.rejoin_transposed(-T: Data, parts: Tile<T> & Tile<T>)
  -> {$Tile.transpose(T, Tile.rejoin_rows(T, parts)) == Tile.rejoin_cols(T, $Tile.transpose_both(T, parts)) : Tile<T>}:
  (top, bottom) = parts
  -joined = $Tile.transpose(T, Tile.join_rows(T, top, bottom))
  %$Tile.transpose_twice(T, top) :
    {joined == $Tile.transpose(T, Tile.join_rows(T, _, $Tile.transpose(T, $Tile.transpose(T, bottom)))) : Tile<T>};
  %$Tile.transpose_twice(T, bottom) : {joined == $Tile.transpose(T, Tile.join_rows(T, top, _)) : Tile<T>};
  {==}

def Tile.join_split_cols(-T: Data, t: Tile<T>, +at: U32, inside: {U32.is_inside(at, Tile.width(T, t)) == True{} : Bool})
  -> {t == Tile.rejoin_cols(T, Tile.split_cols(T, t, at)) : Tile<T>}:
  $Tile{_, $Cells{_, _}} = t
  %$Tile.rejoin_transposed(T, Tile.split_rows(T, $Tile.transpose(T, t), at)) : {t == _ : Tile<T>};
  %Tile.join_split_rows(T, $Tile.transpose(T, t), at, inside) : {t == $Tile.transpose(T, _) : Tile<T>};
  $Tile.transpose_twice(T, t)
