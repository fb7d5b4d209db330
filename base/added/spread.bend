# Tensors that are spread over the ranks, by slabs of their first axis. A *row* is all the cells at one index of that axis.
# Every rank must take the same steps on them. No result depends on the number of ranks, and in the model there is one,
# whose slab is the whole tensor.

# It has the shape of the whole, and this rank's rows end to end.
type Spread<-T: Data, -n: Nat> is Data:
  $Spread{$rows: U32, $others: List<&2, U32>, $cells: FrozenSlice<T>}

# What a step does with the rows whose windows reach past an end: it leaves them as they are, or the tensor wraps round.
type Edges is Data:
  Fixed{}
  Periodic{}

# This rank, and how many there are.
def $Spread.place() -> IO(U32 & U32):
  IO.pure(U32 & U32, (0, 1))

law $run.Spread.place:
  IO(U32 & U32)

# The first row of a rank's slab.
def $Spread.first(rows: U32, rank: U32, ranks: U32) -> U32:
  U64.to_u32(U64.div(U64.mul(U32.to_u64(rows), U32.to_u64(rank)), U32.to_u64(ranks)))

# The cells in so many rows.
def $Spread.size(rows: U32, others: List<&2, U32>) -> U32:
  match others:
    case []: rows
    case extent <> rest:
      +size = U64.mul(U32.to_u64($Spread.size(rows, rest)), U32.to_u64(extent))
      Unit{} = {(if U64.is_le(size, 4294967295u64): Unit{} else: Run.stop("one rank would hold 2^32 cells or more of a spread tensor")) : Unit}
      U64.to_u32(size)

def Spread.shape(-T: Data, -n: Nat, spread: Spread<T, n>) -> List<&2, U32>:
  $Spread{rows, others, _} = spread
  rows <> others

# The number of rows.
def Spread.len(-T: Data, -n: Nat, spread: Spread<T, n>) -> U32:
  $Spread{rows, _, _} = spread
  rows

# It shows only the shape. For the cells, gather them.
def Spread.show(-T: Data, -n: Nat, spread: Spread<T, n>) -> String:
  "Spread" ++ List.show(~&2, ~U32, ~U32.show, Spread.shape(T, n, spread))

def $Spread.shaped(~T: Data, ~n: Nat, cells: FrozenSlice<T>, rows: U32, others: List<&2, U32>) -> FrozenTensor<T, n>:
  FrozenTensor.reshape(T, 1n, n, cells, rows <> others)

def $Spread.flat(~T: Data, ~n: Nat, cells: Tensor<T, n>, size: U32) -> FrozenSlice<T>:
  FrozenTensor.reshape(T, n, 1n, Tensor.freeze(T, n, cells), [size])

# So many extents, from an axis on.
def $Spread.extents(~T: Data, ~n: Nat, count: Nat, +axis: Nat, +cells: FrozenTensor<T, n>) -> List<&2, U32>:
  match count:
    case 0n: []
    case 1n+p: FrozenTensor.extent(T, n, cells, axis) <> $Spread.extents(~T, ~n, p, 1n+axis, cells)

def $Spread.others(~T: Data, ~n: Nat, cells: Tensor<T, n>) -> List<&2, U32>:
  $Spread.extents(~T, ~n, Nat.sub(n, 1n), 1n, Tensor.freeze(T, n, cells))

# f(from, to) gives those rows, as `[e for i in from..to, j in 0..m]` does. Each rank makes only the bands that it has a part of.
@kernel
def Spread.new(~T: Data, ~n: Nat, ~f: U32 -> U32 -> Tensor<T, n>, rows: U32) -> IO(Spread<T, n>):
  (rank, ranks) <- $Spread.place()
  first, end, others = $Spread.first(rows, rank, ranks), $Spread.first(rows, rank + 1, ranks), $Spread.others(f(0, 0))
  width, size, cells = $Spread.size(1, others), $Spread.size(end - first, others), thaw($Spread.flat(f(0, 0), 0))
  # The bands are the same on any number of ranks, so f cannot tell it.
  band, row = max(1, 262144 / max(width, 1)), first if size > 0 else end
  while row < end:
    from = row / band * band
    to = from + min(band, rows - from)
    made, next = $Spread.flat(f(from, to), (to - from) * width), min(to, end)
    if row == first: cells = fill(made[0], size)
    cells[(row - first) * width..(next - first) * width] = made[(row - from) * width..(next - from) * width]
    row = next
  return $Spread{rows, others, freeze(cells)}

@kernel
def Spread.map(~T: Data, ~U: Data, ~n: Nat, ~f: T -> U, spread: Spread<T, n>) -> Spread<U, n>:
  $Spread{rows, others, cells} = spread
  return $Spread{rows, others, freeze([f(x) for x in cells])}

def $Spread.same(xs: List<&2, U32>, ys: List<&2, U32>) -> List<&2, U32>:
  match xs ys:
    case Con{x, more} Con{y, others}: Run.same(x, y) <> $Spread.same(more, others)
    case _ _: []

# f of each two cells at one place. It stops the run if the shapes differ.
@kernel
def Spread.zip(~A: Data, ~B: Data, ~U: Data, ~n: Nat, ~f: A -> B -> U, a: Spread<A, n>, b: Spread<B, n>) -> Spread<U, n>:
  $Spread{rows, others, xs}, $Spread{other_rows, more, ys} = a, b
  rows, others = Run.same(rows, other_rows), $Spread.same(others, more)
  return $Spread{rows, others, freeze([f(xs[i], ys[i]) for i in 0..len(xs)])}

# Sends each rank the rows of this slab that its windows reach, and does not wait.
def $Spread.send_halos(-T: Data, cells: FrozenSlice<T>, rows: U32, width: U32, halo: U32, is_periodic: Bool) -> IO(Unit):
  IO.pure(Unit, Unit{})

law $run.Spread.send_halos:
  for -T: Data
  for cells: FrozenSlice<T>
  for rows: U32
  for width: U32
  for halo: U32
  for is_periodic: Bool
  IO(Unit)

# For each end of the slab at which some rows have windows that reach outside it: the first such row, their number, and
# the cells of their windows.
@kernel
def $Spread.edges(-T: Data, cells: &Slice<T>, rows: U32, width: U32, halo: U32, is_periodic: Bool)
  -> IO(List<&1, U32 & U32 & Slice<T>>):
  edges: List<&1, U32 & U32 & Slice<T>> = []
  top = min(halo, rows) if is_periodic else 0
  for edge in [Both{rows - min(top, rows - top), rows}, Both{0, top}]:
    Both{from, to} = edge
    window = [cells[(from + rows - halo + i / width) % rows * width + i % width] for i in 0..(to - from + 2 * halo) * width]
    if from < to: edges = (from, to - from, window) <> edges
  return edges

law $run.Spread.edges:
  for -T: Data
  for cells: FrozenSlice<T>
  for rows: U32
  for width: U32
  for halo: U32
  for is_periodic: Bool
  IO(List<&1, U32 & U32 & Slice<T>>)

# Steps `count` rows of `new` from `offset` on, in parallel. The first is row `first` of the whole, and has the first window of `old`.
@kernel
def $Spread.sweep(~T: Data, ~U: Data, ~n: Nat, ~f: U32 -> &Tensor<T, n> -> Tensor<U, n> -> Tensor<U, n>,
  old: &Tensor<T, n>, halo: U32, first: U32, offset: U32, count: U32, new: Tensor<U, n>) -> Tensor<U, n>:
  return Tensor.with_range(new, 0n, offset, offset + count, 1, rows => Pair.fst(Range.fork(
    (_, k, share) => Tensor.cut(share, 0n, k, 1),
    (a, b) => Tensor.join(0n, a, b),
    (_, _) => Unit{},
    (_, i, share) => (Tensor.with_range(share, 0n, 0, 1, 1,
      row => f(first + i, FrozenTensor.range(old, 0n, i, i + 2 * halo + 1, 1), row)), Unit{}),
    Unit{}, count, rows, Unit{})))

# As `Spread.step`, and f first takes the number of the row.
@kernel
def Spread.step_at(~T: Data, ~U: Data, ~n: Nat, ~f: U32 -> &Tensor<T, n> -> Tensor<U, n> -> Tensor<U, n>,
  old: Spread<T, n>, new: Spread<U, n>, halo: U32, edges: Edges) -> IO(Spread<U, n>):
  (rank, ranks) <- $Spread.place()
  $Spread{rows, others, cells}, $Spread{new_rows, new_others, new_cells} = old, new
  rows, is_periodic = Run.same(rows, new_rows), false
  match edges:
    case Periodic{}: is_periodic = true
    case Fixed{}: pass
  assert halo <= rows || rows == 0 || !is_periodic, "a periodic halo is no wider than the tensor"
  first, width, size = $Spread.first(rows, rank, ranks), $Spread.size(1, others), len(new_cells)
  count = $Spread.first(rows, rank + 1, ranks) - first
  $Spread.send_halos(cells, rows, width, halo, is_periodic)
  slab: Tensor<U, n> = thaw($Spread.shaped(new_cells, count, new_others))
  if count > halo && count - halo > halo:
    slab = $Spread.sweep(f, $Spread.shaped(cells, count, others), halo, first + halo, halo, count - 2 * halo, slab)
  ends <- $Spread.edges(cells, rows, width, halo, is_periodic)
  for (row, length, windows) in ends:
    slab = $Spread.sweep(f, $Spread.shaped(freeze(windows), length + 2 * halo, others), halo, row, row - first, length, slab)
  return $Spread{rows, new_others, $Spread.flat(slab, size)}

# Replaces each row i of `new` with f(old[i - halo..i + halo + 1], new[i..i + 1]), in place if nothing else holds `new`.
@kernel
def Spread.step(~T: Data, ~U: Data, ~n: Nat, ~f: &Tensor<T, n> -> Tensor<U, n> -> Tensor<U, n>,
  old: Spread<T, n>, new: Spread<U, n>, halo: U32, edges: Edges) -> IO(Spread<U, n>):
  return Spread.step_at((_, window, row) => f(window, row), old, new, halo, edges)

law $Spread.send:
  for -T: Data
  for operation: String
  for to: U32
  for part: FrozenSlice<T>
  IO(Unit)

law $Spread.receive:
  for -T: Data
  for operation: String
  for from: U32
  for like: FrozenSlice<T>
  IO(Slice<T>)

# From rank 0, which gets None.
def $Spread.broadcast(-T: Data, operation: String, part: FrozenSlice<T>) -> IO(Maybe<&1, Slice<T>>):
  IO.pure(Maybe<&1, Slice<T>>, None{})

law $run.Spread.broadcast:
  for -T: Data
  for operation: String
  for part: FrozenSlice<T>
  IO(Maybe<&1, Slice<T>>)

# Merges the ranks' parts up a binomial tree, and gives all what `finish` makes of the last. merge(a, b, from, middle, to)
# has the parts of the rows from..middle and middle..to.
@kernel
def $Spread.combine(~T: Data, ~merge: &Slice<T> -> &Slice<T> -> U32 -> U32 -> U32 -> &Slice<T>,
  ~finish: &Slice<T> -> &Slice<T>, operation: String, rows: U32, part: &Slice<T>) -> IO(&Slice<T>):
  (rank, ranks) <- $Spread.place()
  span = 1
  while span < ranks && rank & span == 0:
    if rank + span < ranks:
      other <- $Spread.receive(operation, rank + span, part)
      from, middle = $Spread.first(rows, rank, ranks), $Spread.first(rows, rank + span, ranks)
      part = merge(part, freeze(other), from, middle, $Spread.first(rows, min(rank + 2 * span, ranks), ranks))
    span *= 2
  if rank == 0:
    part = finish(part)
  else:
    $Spread.send(operation, rank - span, part)
  return $Ranks.or_own($Spread.broadcast(operation, part), part)

# The whole tensor, on every rank.
@kernel
def Spread.gather(~T: Data, ~n: Nat, spread: Spread<T, n>) -> IO(Tensor<T, n>):
  $Spread{rows, others, cells} = spread
  whole <- $Spread.combine((a, b, _, _, _) => freeze(concat(a, b)), all => all, "Spread.gather", rows, cells)
  return thaw($Spread.shaped(whole, rows, others))

@kernel
def $Spread.counts(~T: Data, ~bin: T -> U32, cells: &Slice<T>, bins: U32) -> &Slice<U64>:
  counts = fill(U64(0), bins)
  parallel for i in 0..len(cells): counts[bin(cells[i])] += 1
  return counts

# How many cells each bin has. A bin past the last stops the run.
@kernel
def Spread.histogram(~T: Data, ~n: Nat, ~bin: T -> U32, spread: Spread<T, n>, bins: U32) -> IO(Slice<U64>):
  $Spread{rows, _, cells} = spread
  counts = $Spread.counts(bin, cells, bins)
  counts <- $Spread.combine((a, b, _, _, _) => freeze(a + b), all => all, "Spread.histogram", rows, counts)
  return thaw(counts)

# The length of the longest block of a power of two that starts at `from`, is aligned, and ends by `to`. The fixed
# bracketing reduces each such block by itself, so a rank need send only one value for each of its own.
@kernel
def $Spread.block(from: U64, to: U64) -> U64:
  longest = U64(1) << U32(log2(to - from))
  return longest if from == 0 else min(longest, from & (0 - from))

# The reductions of the blocks of some cells, of which the first has the number `from` in the whole.
@kernel
def $Spread.blocks(~T: Data, ~op: T -> T -> T, cells: &Slice<T>, from: U64) -> &Slice<T>:
  starts, count = fill(0, 65), 0
  while starts[count] < len(cells):
    starts[count + 1] = starts[count] + U32($Spread.block(from + U64(starts[count]), from + U64(len(cells))))
    count += 1
  values = copy(cells[..count])
  for k in 0..count:
    values[k] = reduce(op, cells[starts[k]..starts[k + 1]])
  return values

# From the blocks of from..middle and of middle..to, those of from..to.
@kernel
def $Spread.merge(~T: Data, ~op: T -> T -> T, left: &Slice<T>, right: &Slice<T>, from: U64, middle: U64, to: U64)
  -> &Slice<T>:
  values = [left[k] if k < len(left) else right[k - len(left)] for k in 0..len(left) + len(right)]
  lengths, kept = fill(U64(0), len(values)), 0
  for k in 0..len(values):
    value, length = values[k], $Spread.block(from, middle if from < middle else to)
    from += length
    while kept > 0 && lengths[kept - 1] == length && from % (2 * length) == 0:
      value, length, kept = op(values[kept - 1], value), 2 * length, kept - 1
    values[kept], lengths[kept] = value, length
    kept += 1
  return values[..kept]

# Each block is longer than all after it together.
@kernel
def $Spread.fold(~T: Data, ~op: T -> T -> T, blocks: &Slice<T>) -> &Slice<T>:
  values = copy(blocks)
  for k in reversed(1..len(values)):
    values[k - 1] = op(values[k - 1], values[k])
  return values[..min(len(values), 1)]

# The reduction, unless there are no cells.
@kernel
def $Spread.total(~T: Data, ~n: Nat, ~op: T -> T -> T, spread: Spread<T, n>) -> IO(&Slice<T>):
  (rank, ranks) <- $Spread.place()
  $Spread{rows, others, cells} = spread
  width = U64($Spread.size(1, others))
  return $Spread.combine((a, b, from, middle, to) => $Spread.merge(op, a, b, U64(from) * width, U64(middle) * width, U64(to) * width),
    blocks => $Spread.fold(op, blocks), "Spread.reduce", rows,
    $Spread.blocks(op, cells, U64($Spread.first(rows, rank, ranks)) * width))

# The bits of `reduce(op, whole)`, on every rank. It stops the run if there are no cells. In a kernel, `sum`, `min`, `max`,
# `any`, `all` and `reduce` of a spread are actions that call this or the next.
@kernel
def Spread.reduce(~T: Data, ~n: Nat, ~op: T -> T -> T, spread: Spread<T, n>) -> IO(T):
  total <- $Spread.total(op, spread)
  assert len(total) > 0, "there are no elements to reduce"
  return total[0]

# The same, or `none` if there are no cells.
@kernel
def Spread.reduce_or(~T: Data, ~n: Nat, ~op: T -> T -> T, spread: Spread<T, n>, none: T) -> IO(T):
  total <- $Spread.total(op, spread)
  return total[0] if len(total) > 0 else none

law $Spread.read:
  for -T: Data
  for -n: Nat
  for sample: FrozenTensor<T, n>
  for path: String
  IO($Outcome(List<&2, U32> & Slice<T>))

def $Spread.of_slab(-T: Data, -n: Nat, slab: List<&2, U32> & Slice<T>) -> Spread<T, n>:
  match slab:
    case ([], cells): $Spread{0, [], Slice.freeze(T, cells)}
    case (rows <> others, cells): $Spread{rows, others, Slice.freeze(T, cells)}

# As `Npy.read`. Each rank reads its own slab, and all get the same `Result`.
def Spread.read(~T: Data, ~n: Nat, dtype: Dtype<T>, path: String) -> IO(Result<&1, &1, U32 & String, Spread<T, n>>):
  read = $Spread.read(T, n, $Dtype.sample(~T, ~n, dtype), path)
  $IO.changed(List<&2, U32> & Slice<T>, Spread<T, n>, read, $Spread.of_slab(T, n))

law $Spread.write:
  for -T: Data
  for zero: T
  for path: String
  for cells: FrozenSlice<T>
  for shape: List<&2, U32>
  IO($Outcome(Unit))

# As `Npy.write`. The slabs pass through rank 0 a little at a time, and all get the same `Result`.
def Spread.write(-T: Data, -n: Nat, dtype: Dtype<T>, path: String, spread: Spread<T, n>)
  -> IO(Result<&1, &1, U32 & String, Unit>):
  $Spread{rows, others, cells} = spread
  $Spread.write(T, $Dtype.zero(T, dtype), path, cells, rows <> others)
