# What the kernels' `from_list`, `concat` and `matmul` call, and `sort` and `sort_by` unless the keys are numbers.

# `spare` is the cell that the model of an empty slice holds.
@kernel
def Slice.from_list(a, -T: Data, xs: List<a, T>, spare: T) -> Slice<T>:
  count = 0
  backwards: List<&2, T> = []
  for x in xs:
    count, backwards = count + 1, x <> backwards
  cells = fill(spare, count)
  for x in backwards:
    count -= 1
    cells[count] = x
  return cells

# A new tensor, of the two one after the other along the first axis. It stops the run if their other extents differ.
def FrozenTensor.concat(-T: Data, -n: Nat, a: FrozenTensor<T, n>, b: FrozenTensor<T, n>) -> Tensor<T, n>:
  Tensor.join(T, n, 0n, FrozenTensor.copy(T, n, a), FrozenTensor.copy(T, n, b))

@kernel
def $matmul(~T: Data, ~fused: T -> T -> T -> T, zero: T, a: &Tile<T>, b: &Tile<T>) -> Tile<T>:
  (rows, depth), (others, columns) = shape(a), shape(b)
  depth = Run.same(depth, others)
  product = fill(zero, rows, columns)
  parallel for i in 0..rows, j in 0..columns:
    total = zero
    for k in 0..depth:
      total = fused(a[i, k], b[k, j], total)
    product[i, j] = total
  return product

# Each cell starts at 0 and takes fma(a[i, k], b[k, j], cell) for rising k. It stops the run unless a has a column for each row of b.
def F32.matmul(a: &Tile<F32>, b: &Tile<F32>) -> Tile<F32>:
  $matmul(~F32, ~F32.fma, 0.0, a, b)

# As `F32.matmul`.
def F64.matmul(a: &Tile<F64>, b: &Tile<F64>) -> Tile<F64>:
  $matmul(~F64, ~F64.fma, 0.0f64, a, b)

# How many of the first `count` cells of a stable merge come from `left`.
@kernel
def $merged_from_left(~T: Data, ~is_before: T -> T -> Bool, left: &Slice<T>, right: &Slice<T>, count: U32) -> U32:
  low, high = count - min(count, len(right)), min(count, len(left))
  while low < high:
    middle = low + (high - low) / 2
    if is_before(right[count - middle - 1], left[middle]):
      high = middle
    else:
      low = middle + 1
  return low

# Fills `out` with the merge of two sorted slices, from its cell `first` on.
@kernel
def $merge(~T: Data, ~is_before: T -> T -> Bool, left: &Slice<T>, right: &Slice<T>, first: U32, out: Slice<T>) -> Slice<T>:
  i = $merged_from_left(is_before, left, right, first)
  j = first - i
  for k in 0..len(out):
    takes_right = i == len(left) || j < len(right) && is_before(right[j], left[i])
    out[k] = right[j] if takes_right else left[i]
    i, j = i + U32(!takes_right), j + U32(takes_right)
  return out

# Merges each two neighbouring runs of this width. A long merge is shared out by its result.
@kernel
def $merge_runs(~T: Data, ~is_before: T -> T -> Bool, runs: &Slice<T>, width: U32, out: Slice<T>) -> Slice<T>:
  size, piece = len(runs), 2 * min(width, 2048)
  parallel for at in 0..size step piece:
    start = at / width / 2 * 2 * width
    middle = start + min(width, size - start)
    end = middle + min(width, size - middle)
    to = at + min(piece, size - at)
    out[at..to] = $merge(is_before, runs[start..middle], runs[middle..end], at - start, out[at..to])
  return out

@kernel
def $insertion_sort(~T: Data, ~is_before: T -> T -> Bool, cells: Slice<T>) -> Slice<T>:
  for next in 1..len(cells):
    x, at = cells[next], next
    while at > 0 && is_before(x, cells[at - 1]):
      cells[at] = cells[at - 1]
      at -= 1
    cells[at] = x
  return cells

# Sorts in parallel, by merging. Of two cells, neither before the other, the first stays first. It needs as many cells again.
@kernel
def Slice.sort(~T: Data, ~is_before: T -> T -> Bool, cells: Slice<T>) -> Slice<T>:
  size = len(cells)
  parallel for at in 0..size step 16:
    to = at + min(16, size - at)
    cells[at..to] = $insertion_sort(is_before, cells[at..to])
  if size <= 16: return cells
  other, width = copy(cells), U64(16)
  # Two rounds at a time, so that the result is in the cells that were given.
  while width < U64(size):
    other = $merge_runs(is_before, cells, U32(width), other)
    cells = $merge_runs(is_before, other, U32(min(2 * width, 0xffffffff)), cells)
    width *= 4
  return cells

# The same, by the order of a key, which is computed once for each cell.
@kernel
def Slice.sort_by(~T: Data, ~K: Data, ~key: T -> K, ~is_before: K -> K -> Bool, cells: Slice<T>) -> Slice<T>:
  keyed = Slice.sort((a, b) => is_before(a.first, b.first), [Both{key(x), x} for x in cells])
  parallel for i in 0..len(cells):
    cells[i] = keyed[i].second
  return cells
