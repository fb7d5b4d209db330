# A 3 x 3 filter over a square image that is padded with zeros. All cells are one, so a result counts the taps inside.
import Base

type Picture is Data:
  Picture{cells: FrozenSlice<F32>, side: I32}

def pixel(image: Picture, +x: I32, +y: I32) -> F32:
  Picture{cells, +side} = image
  if x >= 0i32 && x < side && y >= 0i32 && y < side:
    FrozenSlice.get(F32, cells, I32.to_u32(y * side + x))
  else:
    0.0

def taps(n: Nat, +x: I32, +y: I32, +tap: U32, +image: Picture, +weights: FrozenSlice<F32>, sum: F32) -> F32:
  match n:
    case 0n: sum
    case 1n+p:
      taps(p, x + 1i32, y, tap + 1, image, weights, sum + pixel(image, x, y) * FrozenSlice.get(F32, weights, tap))

def lines(n: Nat, +x: I32, +y: I32, +tap: U32, +image: Picture, +weights: FrozenSlice<F32>, sum: F32) -> F32:
  match n:
    case 0n: sum
    case 1n+p: lines(p, x, y + 1i32, tap + 3, image, weights, taps(3n, x, y, tap, image, weights, sum))

def filter_row(n: Nat, +x: I32, +y: I32, +image: Picture, +weights: FrozenSlice<F32>, out: Tile<F32>) -> Tile<F32>:
  match n:
    case 0n: out
    case 1n+p:
      sum = lines(3n, x - 1i32, y - 1i32, 0, image, weights, 0.0)
      filter_row(p, x + 1i32, y, image, weights, Tile.set(F32, out, I32.to_u32(y), I32.to_u32(x), sum))

def filter(n: Nat, +y: I32, +image: Picture, +weights: FrozenSlice<F32>, out: Tile<F32>) -> Tile<F32>:
  match n:
    case 0n: out
    case 1n+p: filter(p, y + 1i32, image, weights, filter_row(40n, 0i32, y, image, weights, out))

def ones(length: U32) -> FrozenSlice<F32>:
  Slice.freeze(F32, Slice.new(F32, length, 1.0))

def main() -> List<F32>:
  blank = Tile.from_slice(F32, Slice.new(F32, 1600, 0.0), 40, 40)
  out = filter(40n, 0i32, Picture{ones(1600), 40i32}, ones(9), blank)
  (out, corner) = Tile.get(F32, out, 39, 39)
  (out, edge) = Tile.get(F32, out, 20, 39)
  (_, inside) = Tile.get(F32, out, 38, 38)
  [corner, edge, inside]
