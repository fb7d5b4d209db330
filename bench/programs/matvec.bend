# A 50,257 x 768 matrix times twelve vectors in turn, as in the last layer of a language model.
import Base

# The matrix's rows.
def size() -> U32:
  50257

def width() -> U32:
  768

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def entry(i: U32) -> F32:
  U32.to_f32(noise(i) >> 22n) / 1000.0

def random(length: U32, seed: U32) -> FrozenSlice<F32>:
  Slice.freeze(F32, Slice.tabulate(~F32, ~U32, ~(seed => i => entry(seed + i)), seed, length))

def dot(left: Nat, +j: U32, +start: U32, +matrix: FrozenSlice<F32>, +vector: FrozenSlice<F32>, sum: F32) -> F32:
  match left:
    case 0n: sum
    case 1n+p:
      term = FrozenSlice.get(F32, matrix, start + j) * FrozenSlice.get(F32, vector, j)
      dot(p, j + 1, start, matrix, vector, sum + term)

# Writes the products of the rows from `top` on.
@in_place
def product(+fuel: Nat, +top: U32, +matrix: FrozenSlice<F32>, +vector: FrozenSlice<F32>, out: Slice<F32>) -> Slice<F32>:
  (out, +rows) = Slice.size(F32, out)
  match fuel:
    case 0n: out
    case 1n+p:
      if rows > 1:
        (x, y) = Slice.split_at(F32, out, rows / 2)
        x y = product(p, top, matrix, vector, x) product(p, top + rows / 2, matrix, vector, y)
        Slice.join(F32, x, y)
      else:
        Slice.set(F32, out, 0, dot(U32.to_nat(width()), 0, top * width(), matrix, vector, 0.0))

def digest(left: Nat, +i: U32, +cells: FrozenSlice<F32>, sum: U32) -> U32:
  match left:
    case 0n: sum
    case 1n+p: digest(p, i + 1, cells, sum + F32.bits(FrozenSlice.get(F32, cells, i)) * (2 * i + 1))

def repeat(left: Nat, +round: U32, +matrix: FrozenSlice<F32>, total: U32) -> U32:
  match left:
    case 0n: total
    case 1n+p:
      out = product(32n, 0, matrix, random(width(), round * width()), Slice.new(F32, size(), 0.0))
      repeat(p, round + 1, matrix, total * 31 + digest(U32.to_nat(size()), 0, Slice.freeze(F32, out), 0))

def main() -> IO(Unit):
  IO.print(U32.show(repeat(12n, 0, random(size() * width(), 1000003), 0)))

#: kernel
#: tiny 7
#: larger 502570
#|3320221735
