# Tiles: rectangles of cells, never empty. An index outside its extent stops a run, and in the model wraps.
# The bodies are models for proofs; a run moves no cell unless a comment says so.

type Tile<-T: Data> is Type:
  $Tile{+last_column: Nat, +rows: $Filled<$Row(T, last_column)>}

# Where a run stops, the model is stuck on one of these laws, or on `$split_out_of_range`. They prove nothing new: a
# total def could give a tile of one row, or its first argument.

law $Tile.wrong_shape:
  for -T: Data
  for s: Slice<T>
  Tile<T>

law $Tile.sides_differ:
  for -T: Data
  for first: Tile<T>
  for second: Tile<T>
  Tile<T>

# The cells, row by row. It stops the run unless rows * columns is the length.
def Tile.from_slice(-T: Data, s: Slice<T>, +rows: U32, +columns: U32) -> Tile<T>:
  $Slice{f} = s
  match f U32.to_nat(rows) U32.to_nat(columns):
    case $HasCells{$Cells{last, row}} 1n++r 1n++c:
      match $Nat.cast(n => $Row(T, n), last, $Grid.last(r, c), row):
        case None{}: $Tile.wrong_shape(T, s)
        case Some{cells}: $Tile{c, $Cells{r, $Grid.from_row(T, r, c, cells)}}
    case _ _ _: $Tile.wrong_shape(T, s)

# The rows, end to end. It copies them if there are gaps between them.
def Tile.to_slice(-T: Data, t: Tile<T>) -> Slice<T>:
  $Tile{c, $Cells{r, grid}} = t
  $Slice{$HasCells{$Cells{$Grid.last(r, c), $Grid.to_row(T, r, c, grid)}}}

def Tile.rows(-T: Data, t: Tile<T>) -> Tile<T> & U32:
  $Tile{c, rows} = t
  (t, $Cells.size($Row(T, c), rows))

def Tile.columns(-T: Data, t: Tile<T>) -> Tile<T> & U32:
  $Tile{c, rows} = t
  (t, U32.from_nat(1n+c))

def $Tile.read(-T: Data, t: Tile<T>, row: U32, column: U32) -> T:
  $Tile{c, rows} = t
  $Row.read(T, c, $Cells.get($Row(T, c), rows, row), $Cells.wrap(c, column))

def Tile.get(-T: Data, t: Tile<T>, +row: U32, +column: U32) -> Tile<T> & T:
  $Tile{c, rows} = t
  (t, $Tile.read(T, t, row, column))

def Tile.set(-T: Data, t: Tile<T>, row: U32, column: U32, v: T) -> Tile<T>:
  $Tile{c, rows} = t
  +i = row
  changed = $Row.write(T, c, $Cells.get($Row(T, c), rows, i), $Cells.wrap(c, column), v)
  $Tile{c, $Cells.write($Row(T, c), rows, i, changed)}

# Stores v and gives the old value.
def Tile.swap(-T: Data, t: Tile<T>, +row: U32, +column: U32, v: T) -> Tile<T> & T:
  $Tile{c, rows} = t
  (Tile.set(T, t, row, column, v), $Tile.read(T, t, row, column))

def $Tile.both(-T: Data, +c: Nat, parts: $Filled<$Row(T, c)> & $Filled<$Row(T, c)>) -> Tile<T> & Tile<T>:
  (top, bottom) = parts
  ($Tile{c, top}, $Tile{c, bottom})

# The first `at` rows, and the rest. It stops the run if either part would be empty.
def Tile.split_rows(-T: Data, t: Tile<T>, +at: U32) -> Tile<T> & Tile<T>:
  $Tile{c, rows} = t
  $Tile.both(T, c, $Cells.split($Row(T, c), rows, U32.to_nat(at)))

def $Tile.stack(-T: Data, c: Nat, top: $Filled<$Row(T, c)>, bottom: Tile<T>,
  cast: Maybe<&2, $Filled<$Row(T, c)>>)
  -> Tile<T>:
  match cast:
    case None{}: $Tile.sides_differ(T, $Tile{c, top}, bottom)
    case Some{rows}: $Tile{c, $Cells.append($Row(T, c), top, rows)}

# It stops the run unless both have as many columns. It copies both unless `bottom` lies just below `top`.
def Tile.join_rows(-T: Data, top: Tile<T>, bottom: Tile<T>) -> Tile<T>:
  match top bottom:
    case $Tile{c, upper} $Tile{d, lower}:
      $Tile.stack(T, c, upper, bottom, $Nat.cast(n => $Filled<$Row(T, n)>, d, c, lower))

def $Tile.transpose(-T: Data, t: Tile<T>) -> Tile<T>:
  $Tile{c, $Cells{r, grid}} = t
  $Tile{r, $Cells{c, $Grid.transpose(T, r, c, grid)}}

def $Tile.transpose_both(-T: Data, parts: Tile<T> & Tile<T>) -> Tile<T> & Tile<T>:
  (first, second) = parts
  ($Tile.transpose(T, first), $Tile.transpose(T, second))

# The first `at` columns, and the rest. It stops the run if either part would be empty.
def Tile.split_cols(-T: Data, t: Tile<T>, +at: U32) -> Tile<T> & Tile<T>:
  $Tile.transpose_both(T, Tile.split_rows(T, $Tile.transpose(T, t), at))

# It stops the run unless both have as many rows. It copies both unless `right` lies just right of `left`.
def Tile.join_cols(-T: Data, left: Tile<T>, right: Tile<T>) -> Tile<T>:
  $Tile.transpose(T, Tile.join_rows(T, $Tile.transpose(T, left), $Tile.transpose(T, right)))

# The list of the rows.
def Tile.to_list(-T: Data, t: Tile<T>) -> List<&2, List<&2, T>>:
  $Tile{c, $Cells{r, grid}} = t
  $Grid.to_list(T, r, c, grid)

# Puts the first `count` cells of a row before `rest`.
def $Tile.prepend_cells(-T: Data, +count: Nat, t: Tile<T>, +row: U32, rest: List<&2, T>) -> Tile<T> & List<&2, T>:
  match count:
    case 0n: (t, rest)
    case 1n+p:
      (t, cell) = Tile.get(T, t, row, U32.from_nat(p))
      $Tile.prepend_cells(T, p, t, row, cell <> rest)

def $Tile.prepend_rows(-T: Data, +count: Nat, +columns: Nat, t: Tile<T>, rest: List<&2, List<&2, T>>)
  -> List<&2, List<&2, T>>:
  match count:
    case 0n: rest
    case 1n+p:
      (t, row) = $Tile.prepend_cells(T, columns, t, U32.from_nat(p), [])
      $Tile.prepend_rows(T, p, columns, t, row <> rest)

def $run.Tile.to_list(-T: Data, t: Tile<T>) -> List<&2, List<&2, T>>:
  (t, rows) = Tile.rows(T, t)
  (t, columns) = Tile.columns(T, t)
  $Tile.prepend_rows(T, U32.to_nat(rows), U32.to_nat(columns), t, [])
