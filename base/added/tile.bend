# Tiles: tensors of two axes, rows and then columns, under shorter names.

def Tile(-T: Data) -> Type:
  Tensor<T, 2n>

def Tile.rows(-T: Data, t: Tile<T>) -> Tile<T> & U32:
  Tensor.extent(T, 2n, t, 0n)

def Tile.columns(-T: Data, t: Tile<T>) -> Tile<T> & U32:
  Tensor.extent(T, 2n, t, 1n)

# The cells, row by row. It stops the run unless rows * columns is the length.
def Tile.from_slice(-T: Data, s: Slice<T>, +rows: U32, +columns: U32) -> Tile<T>:
  Tensor.reshape(T, 1n, 2n, s, [rows, columns])

# The rows, end to end. It copies them if there are gaps between them.
def Tile.to_slice(-T: Data, t: Tile<T>) -> Slice<T>:
  (t, rows) = Tile.rows(T, t)
  (t, columns) = Tile.columns(T, t)
  Tensor.reshape(T, 2n, 1n, t, [U32.mul(rows, columns)])

def Tile.get(-T: Data, t: Tile<T>, +row: U32, +column: U32) -> Tile<T> & T:
  Tensor.get(T, 2n, t, [row, column])

def Tile.set(-T: Data, t: Tile<T>, row: U32, column: U32, v: T) -> Tile<T>:
  Tensor.set(T, 2n, t, [row, column], v)

# Stores v and gives the old value.
def Tile.swap(-T: Data, t: Tile<T>, +row: U32, +column: U32, v: T) -> Tile<T> & T:
  Tensor.swap(T, 2n, t, [row, column], v)

# The first `at` rows, and the rest. Either may be empty. It stops the run if there are fewer rows.
def Tile.split_rows(-T: Data, t: Tile<T>, +at: U32) -> Tile<T> & Tile<T>:
  Tensor.split(T, 2n, t, 0n, at)

# The first `at` columns, and the rest. Either may be empty. It stops the run if there are fewer columns.
def Tile.split_cols(-T: Data, t: Tile<T>, +at: U32) -> Tile<T> & Tile<T>:
  Tensor.split(T, 2n, t, 1n, at)

# It stops the run unless both have as many columns. It copies both unless `bottom` lies just below `top`.
def Tile.join_rows(-T: Data, top: Tile<T>, bottom: Tile<T>) -> Tile<T>:
  Tensor.join(T, 2n, 0n, top, bottom)

# It stops the run unless both have as many rows. It copies both unless `right` lies just right of `left`.
def Tile.join_cols(-T: Data, left: Tile<T>, right: Tile<T>) -> Tile<T>:
  Tensor.join(T, 2n, 1n, left, right)

# Puts the first `count` rows before `rest`.
def $Tile.prepend(-T: Data, +count: Nat, +f: FrozenTensor<T, 2n>, rest: List<&2, List<&2, T>>) -> List<&2, List<&2, T>>:
  match count:
    case 0n: rest
    case 1n+p: $Tile.prepend(T, p, f, $FrozenSlice.to_list(T, FrozenTensor.index(T, 1n, f, 0n, U32.from_nat(p))) <> rest)

# The list of the rows.
def Tile.to_list(-T: Data, t: Tile<T>) -> List<&2, List<&2, T>>:
  +f = Tensor.freeze(T, 2n, t)
  $Tile.prepend(T, U32.to_nat(FrozenTensor.extent(T, 2n, f, 0n)), f, [])
