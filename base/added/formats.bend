# Tensors of any rank in files: `.npy`, `.npz`, safetensors, CSV and PNG. A read converts the cells to T if no value
# changes, and fails if the file's rank is not n. A write makes or replaces the whole file at once. In a kernel, a
# call may leave out the `Dtype` with the types.

# It has no cells, and tells an effect what to make.
def $Dtype.sample(~T: Data, ~n: Nat, dtype: Dtype<T>) -> FrozenTensor<T, n>:
  Tensor.freeze(T, n, Tensor.new(T, n, List.replicate(U32, n, 0), $Dtype.zero(T, dtype)))

law $Npy.read:
  for -T: Data
  for -n: Nat
  for sample: FrozenTensor<T, n>
  for path: String
  IO($Outcome(Tensor<T, n>))

def Npy.read(~T: Data, ~n: Nat, dtype: Dtype<T>, path: String) -> IO(Result<&1, &1, U32 & String, Tensor<T, n>>):
  $Npy.read(T, n, $Dtype.sample(~T, ~n, dtype), path)

def Npy.write(-T: Data, -n: Nat, dtype: Dtype<T>, path: String, cells: FrozenTensor<T, n>)
  -> IO(Result<&1, &1, U32 & String, Unit>):
  $Npy.write(T, n, $Dtype.zero(T, dtype), path, cells, None{})

law $Png.read:
  for -T: Data
  for -n: Nat
  for sample: FrozenTensor<T, n>
  for path: String
  IO($Outcome(Tensor<T, n>))

# Rows, columns and channels. A grey picture also has rank 2.
def Png.read(~T: Data, ~n: Nat, dtype: Dtype<T>, path: String) -> IO(Result<&1, &1, U32 & String, Tensor<T, n>>):
  $Png.read(T, n, $Dtype.sample(~T, ~n, dtype), path)

# The cells are `U8` or `U16`, in a shape that `Png.save` takes.
def Png.write(-T: Data, -n: Nat, dtype: Dtype<T>, path: String, pixels: FrozenTensor<T, n>)
  -> IO(Result<&1, &1, U32 & String, Unit>):
  $Png.write(T, n, $Dtype.zero(T, dtype), path, pixels, None{})

law $Csv.read:
  for -T: Data
  for -n: Nat
  for sample: FrozenTensor<T, n>
  for path: String
  for names: List<&2, String>
  IO($Outcome(Tensor<T, n>))

# The columns that the header gives these names, in this order. The others may hold anything.
def Csv.read_columns(~T: Data, ~n: Nat, dtype: Dtype<T>, path: String, names: List<&2, String>)
  -> IO(Result<&1, &1, U32 & String, Tensor<T, n>>):
  $Csv.read(T, n, $Dtype.sample(~T, ~n, dtype), path, names)

# Rows and columns, without any title or header. A single row or column also has rank 1.
def Csv.read(~T: Data, ~n: Nat, dtype: Dtype<T>, path: String) -> IO(Result<&1, &1, U32 & String, Tensor<T, n>>):
  Csv.read_columns(~T, ~n, dtype, path, [])

law $Csv.write:
  for -T: Data
  for -n: Nat
  for zero: T
  for path: String
  for cells: FrozenTensor<T, n>
  for names: List<&2, String>
  IO($Outcome(Unit))

# A slice is one column. With no names there is no header.
def Csv.write(-T: Data, -n: Nat, dtype: Dtype<T>, path: String, names: List<&2, String>, cells: FrozenTensor<T, n>)
  -> IO(Result<&1, &1, U32 & String, Unit>):
  $Csv.write(T, n, $Dtype.zero(T, dtype), path, cells, names)

# A tensor of any type and rank, with its name in a file.
type Named is Data:
  $Named{-T: Data, -n: Nat, name: String, sample: FrozenSlice<T>, cells: FrozenTensor<T, n>}

def Named.new(-T: Data, -n: Nat, dtype: Dtype<T>, name: String, cells: FrozenTensor<T, n>) -> Named:
  $Named{T, n, name, Slice.freeze(T, Slice.new(T, 0, $Dtype.zero(T, dtype))), cells}

type $Entry<-T: Data> is Data:
  $Entry{shape: List<&2, U32>, cells: FrozenSlice<T>}
  $Unreadable{reason: String}

# All the tensors of a file, by name, with cells of one type.
type Archive<-T: Data> is Data:
  $Archive{$path: String, $dtype: Dtype<T>, $entries: Map<&2, $Entry<T>>}

def $Entries(-T: Data) -> Type:
  List<&1, String & $Outcome(List<&2, U32> & Slice<T>)>

def $Entries.to_map(-T: Data, entries: $Entries(T), map: Map<&2, $Entry<T>>) -> Map<&2, $Entry<T>>:
  match entries:
    case []: map
    case (name, Fail{(_, reason)}) <> rest: $Entries.to_map(T, rest, Map.set(&2, $Entry<T>, map, name, $Unreadable{reason}))
    case (name, Done{(shape, cells)}) <> rest:
      $Entries.to_map(T, rest, Map.set(&2, $Entry<T>, map, name, $Entry{shape, Slice.freeze(T, cells)}))

def $Archive.of(-T: Data, dtype: Dtype<T>, path: String, read: IO($Outcome($Entries(T)))) -> IO($Outcome(Archive<T>)):
  $IO.changed($Entries(T), Archive<T>, read, entries => $Archive{path, dtype, $Entries.to_map(T, entries, MTip{})})

# In order.
def Archive.names(-T: Data, archive: Archive<T>) -> List<&2, String>:
  $Archive{_, _, entries} = archive
  Map.keys(&2, $Entry<T>, entries)

def Archive.has(-T: Data, archive: Archive<T>, name: String) -> Bool:
  $Archive{_, _, entries} = archive
  (_, has) = Map.has(&2, $Entry<T>, entries, name)
  has

def $Archive.stop(~T: Data, ~n: Nat, dtype: Dtype<T>, path: String, reason: String) -> FrozenTensor<T, n>:
  Unit{} = Run.stop(path ++ ": " ++ reason)
  $Dtype.sample(~T, ~n, dtype)

# It copies nothing. It stops the run if there is no such tensor, or it has another rank, or a value that T lacks.
def Archive.get(~T: Data, ~n: Nat, archive: Archive<T>, +name: String) -> FrozenTensor<T, n>:
  $Archive{path, dtype, entries} = archive
  match Map.get($Entry<T>, $Unreadable{"there is no tensor named `" ++ name ++ "`"}, entries, name):
    case (_, $Unreadable{reason}): $Archive.stop(~T, ~n, dtype, path, reason)
    case (_, $Entry{stored, cells}):
      +shape = {(match stored: case []: [1] case first <> rest: first <> rest) : List<&2, U32>}
      if Nat.is_eq(List.length(&2, U32, shape), n):
        FrozenTensor.reshape(T, 1n, n, cells, shape)
      else:
        found = List.show(~&2, ~U32, ~U32.show, shape)
        $Archive.stop(~T, ~n, dtype, path, "`" ++ name ++ "`: expected rank " ++ Nat.show(n) ++ ", found the shape " ++ found)

law $Npz.read:
  for -T: Data
  for -n: Nat
  for sample: FrozenTensor<T, n>
  for path: String
  for name: String
  IO($Outcome(Tensor<T, n>))

def Npz.read(~T: Data, ~n: Nat, dtype: Dtype<T>, path: String, name: String)
  -> IO(Result<&1, &1, U32 & String, Tensor<T, n>>):
  $Npz.read(T, n, $Dtype.sample(~T, ~n, dtype), path, name)

law $Npz.read_all:
  for -T: Data
  for zero: T
  for path: String
  IO($Outcome($Entries(T)))

def Npz.read_all(-T: Data, +dtype: Dtype<T>, +path: String) -> IO(Result<&1, &1, U32 & String, Archive<T>>):
  $Archive.of(T, dtype, path, $Npz.read_all(T, $Dtype.zero(T, dtype), path))

law Npz.write:
  for path: String
  for tensors: List<&2, Named>
  IO(Result<&1, &1, U32 & String, Unit>)

law $Safetensors.read:
  for -T: Data
  for -n: Nat
  for sample: FrozenTensor<T, n>
  for path: String
  for name: String
  IO($Outcome(Tensor<T, n>))

def Safetensors.read(~T: Data, ~n: Nat, dtype: Dtype<T>, path: String, name: String)
  -> IO(Result<&1, &1, U32 & String, Tensor<T, n>>):
  $Safetensors.read(T, n, $Dtype.sample(~T, ~n, dtype), path, name)

law $Safetensors.read_all:
  for -T: Data
  for zero: T
  for path: String
  IO($Outcome($Entries(T)))

def Safetensors.read_all(-T: Data, +dtype: Dtype<T>, +path: String) -> IO(Result<&1, &1, U32 & String, Archive<T>>):
  $Archive.of(T, dtype, path, $Safetensors.read_all(T, $Dtype.zero(T, dtype), path))

law Safetensors.write:
  for path: String
  for tensors: List<&2, Named>
  IO(Result<&1, &1, U32 & String, Unit>)
