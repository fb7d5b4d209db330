# Inputs for the tensor programs, and a digest of their results. A matrix is a slice of its rows, end to end.
import Base

def fill(n: Nat, +i: U32, +seed: U32, cells: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: cells
    case 1n+p: fill(p, i + 1, seed, Slice.set(F32, cells, i, U32.to_f32((i * seed + 11) % 1009) / 97.0 - 5.0))

# Numbers from -5 to 5.4, few of them exact, so that any other order of additions shows.
def sample(+length: U32, seed: U32) -> Slice<F32>:
  fill(U32.to_nat(length), 0, seed, Slice.new(F32, length, 0.0))

def matrix(rows: U32, columns: U32, seed: U32) -> FrozenSlice<F32>:
  Slice.freeze(F32, sample(rows * columns, seed))

def zeros(+rows: U32, +columns: U32) -> Tile<F32>:
  Tile.from_slice(F32, Slice.new(F32, rows * columns, 0.0), rows, columns)

# Adds to `sum` the products of n cells of a, from i on, with n cells of b, from j on and `stride` apart.
def dot(n: Nat, +a: FrozenSlice<F32>, +i: U32, +b: FrozenSlice<F32>, +j: U32, +stride: U32, sum: F32) -> F32:
  match n:
    case 0n: sum
    case 1n+p: dot(p, a, i + 1, b, j + stride, stride, sum + FrozenSlice.get(F32, a, i) * FrozenSlice.get(F32, b, j))

def mix(n: Nat, +i: U32, +cells: FrozenSlice<F32>, hash: U32) -> U32:
  match n:
    case 0n: hash
    case 1n+p: mix(p, i + 1, cells, hash * 31 + F32.bits(FrozenSlice.get(F32, cells, i)))

# A hash of every cell's bits.
def digest(cells: Slice<F32>) -> U32:
  +frozen = Slice.freeze(F32, cells)
  mix(U32.to_nat(FrozenSlice.size(F32, frozen)), 0, frozen, 0)
