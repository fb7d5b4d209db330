# Slices of numbers in files: NumPy's `.npy`, raw little-endian cells, and PNG. A failure is an error number and a
# text that names the file, and says what was expected and what was found.

# Shows that T is `Bool` or a type of number which a file can hold: `F32.dtype()` is one.
type Dtype<-T: Data> is Data:
  $Dtype{zero: T}

def Bool.dtype() -> Dtype<Bool>:
  $Dtype{False{}}

def U8.dtype() -> Dtype<U8>:
  $Dtype{0u8}

def U16.dtype() -> Dtype<U16>:
  $Dtype{0u16}

def I16.dtype() -> Dtype<I16>:
  $Dtype{0i16}

def U32.dtype() -> Dtype<U32>:
  $Dtype{0}

def I32.dtype() -> Dtype<I32>:
  $Dtype{0i32}

def F32.dtype() -> Dtype<F32>:
  $Dtype{0.0}

def U64.dtype() -> Dtype<U64>:
  $Dtype{0u64}

def I64.dtype() -> Dtype<I64>:
  $Dtype{0i64}

def F64.dtype() -> Dtype<F64>:
  $Dtype{0.0f64}

def $Dtype.zero(-T: Data, dtype: Dtype<T>) -> T:
  $Dtype{zero} = dtype
  zero

def $Outcome(A: Type) -> Type:
  Result<&1, &1, U32 & String, A>

def $IO.changed(-A: Type, -B: Type, act: IO($Outcome(A)), change: A -> B) -> IO($Outcome(B)):
  do IO<$Outcome(B)>:
    outcome: $Outcome(A) <- act
    match outcome:
      case Fail{error}: return Fail{error}
      case Done{x}: return Done{change(x)}

law $Npy.load:
  for -T: Data
  for zero: T
  for path: String
  for wanted: Maybe<&2, List<&2, U32>>
  IO($Outcome(List<&2, U32> & Slice<T>))

# An array's shape, and its cells with the last index varying fastest, whatever order the file has them in.
def Npy.load(-T: Data, dtype: Dtype<T>, path: String) -> IO(Result<&1, &1, U32 & String, List<&2, U32> & Slice<T>>):
  $Npy.load(T, $Dtype.zero(T, dtype), path, None{})

# The cells of an array that must have this shape. An extent of 0 stands for any.
def Npy.load_shaped(-T: Data, dtype: Dtype<T>, path: String, shape: List<&2, U32>)
  -> IO(Result<&1, &1, U32 & String, Slice<T>>):
  loaded = $Npy.load(T, $Dtype.zero(T, dtype), path, Some{shape})
  $IO.changed(List<&2, U32> & Slice<T>, Slice<T>, loaded, Pair.snd(List<&2, U32>, Slice<T>))

def $Tile.of_matrix(-T: Data, matrix: List<&2, U32> & Slice<T>) -> Tile<T>:
  (shape, cells) = matrix
  Tensor.reshape(T, 1n, 2n, cells, shape)

# An array that must have two dimensions.
def Npy.load_tile(-T: Data, dtype: Dtype<T>, path: String) -> IO(Result<&1, &1, U32 & String, Tile<T>>):
  loaded = $Npy.load(T, $Dtype.zero(T, dtype), path, Some{[0, 0]})
  $IO.changed(List<&2, U32> & Slice<T>, Tile<T>, loaded, $Tile.of_matrix(T))

law $Npy.write:
  for -T: Data
  for -n: Nat
  for zero: T
  for path: String
  for cells: FrozenTensor<T, n>
  for shape: Maybe<&2, List<&2, U32>>
  IO($Outcome(Unit))

# Makes or replaces the file. The extents must multiply to the number of cells.
def Npy.save(-T: Data, dtype: Dtype<T>, path: String, shape: List<&2, U32>, cells: FrozenSlice<T>)
  -> IO(Result<&1, &1, U32 & String, Unit>):
  $Npy.write(T, 1n, $Dtype.zero(T, dtype), path, cells, Some{shape})

def $Tile.save(-T: Data, t: Tile<T>, save: List<&2, U32> -> FrozenSlice<T> -> IO($Outcome(Unit)))
  -> IO(Tile<T> & $Outcome(Unit)):
  (t, +rows) = Tile.rows(T, t)
  (t, +columns) = Tile.columns(T, t)
  +cells = Slice.freeze(T, Tile.to_slice(T, t))
  do IO<(Tile<T> & $Outcome(Unit))>:
    outcome: $Outcome(Unit) <- save([rows, columns], cells)
    return (Tile.from_slice(T, Slice.thaw(T, cells), rows, columns), outcome)

# Saves two dimensions, and gives the tile back either way. It copies the cells if there are gaps between the rows.
def Npy.save_tile(-T: Data, dtype: Dtype<T>, path: String, t: Tile<T>)
  -> IO(Tile<T> & Result<&1, &1, U32 & String, Unit>):
  $Tile.save(T, t, shape => cells => Npy.save(T, dtype, path, shape, cells))

law $Raw.load:
  for -T: Data
  for zero: T
  for path: String
  IO($Outcome(Slice<T>))

# A whole file. Its bytes are cells of `U8`.
def Raw.load(-T: Data, +dtype: Dtype<T>, path: String) -> IO(Result<&1, &1, U32 & String, Slice<T>>):
  $Raw.load(T, $Dtype.zero(T, dtype), path)

law $Raw.load_range:
  for -T: Data
  for zero: T
  for path: String
  for offset: U64
  for length: U32
  IO($Outcome(Slice<T>))

# Exactly `length` cells, from the byte at `offset`.
def Raw.load_range(-T: Data, +dtype: Dtype<T>, path: String, offset: U64, length: U32)
  -> IO(Result<&1, &1, U32 & String, Slice<T>>):
  $Raw.load_range(T, $Dtype.zero(T, dtype), path, offset, length)

# A file's length in bytes.
law Raw.size:
  for path: String
  IO(Result<&1, &1, U32 & String, U64>)

law $Raw.save:
  for -T: Data
  for zero: T
  for path: String
  for cells: FrozenSlice<T>
  IO($Outcome(Unit))

# Makes or replaces the file.
def Raw.save(-T: Data, dtype: Dtype<T>, path: String, cells: FrozenSlice<T>) -> IO(Result<&1, &1, U32 & String, Unit>):
  $Raw.save(T, $Dtype.zero(T, dtype), path, cells)

law $Raw.save_range:
  for -T: Data
  for zero: T
  for path: String
  for offset: U64
  for cells: FrozenSlice<T>
  IO($Outcome(Unit))

# Writes in place from the byte at `offset`. It makes or lengthens the file if need be.
def Raw.save_range(-T: Data, dtype: Dtype<T>, path: String, offset: U64, cells: FrozenSlice<T>)
  -> IO(Result<&1, &1, U32 & String, Unit>):
  $Raw.save_range(T, $Dtype.zero(T, dtype), path, offset, cells)

law $Raw.read_input:
  for -T: Data
  for zero: T
  for max: U32
  IO($Outcome(Maybe<&1, Slice<T>>))

# The next `max` cells of standard input, or fewer if it ends first. It gives None once it has ended.
def Raw.read_input(-T: Data, +dtype: Dtype<T>, max: U32) -> IO(Result<&1, &1, U32 & String, Maybe<&1, Slice<T>>>):
  $Raw.read_input(T, $Dtype.zero(T, dtype), max)

law $Raw.write_output:
  for -T: Data
  for zero: T
  for cells: FrozenSlice<T>
  IO(Unit)

# Writes the cells' bytes to standard output.
def Raw.write_output(-T: Data, dtype: Dtype<T>, cells: FrozenSlice<T>) -> IO(Unit):
  $Raw.write_output(T, $Dtype.zero(T, dtype), cells)

law $Png.write:
  for -T: Data
  for -n: Nat
  for zero: T
  for path: String
  for cells: FrozenTensor<T, n>
  for shape: Maybe<&2, List<&2, U32>>
  IO($Outcome(Unit))

# Makes or replaces a picture. The shape is [rows, columns] for grey, or ends in the number of channels: 2 for grey
# and alpha, 3 for red, green and blue, and 4 for those and alpha.
def Png.save(path: String, shape: List<&2, U32>, pixels: FrozenSlice<U8>) -> IO(Result<&1, &1, U32 & String, Unit>):
  $Png.write(U8, 1n, 0u8, path, pixels, Some{shape})

# Saves a grey picture, and gives the tile back either way. It copies the cells if there are gaps between the rows.
def Png.save_tile(path: String, t: Tile<U8>) -> IO(Tile<U8> & Result<&1, &1, U32 & String, Unit>):
  $Tile.save(U8, t, shape => pixels => Png.save(path, shape, pixels))
