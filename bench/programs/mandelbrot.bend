# The escape time of each pixel of the Mandelbrot set. Every leaf of the fork tree writes one row of the image.
import Base

# The image's side is 2^size.
def size() -> Nat:
  11n

def side() -> U32:
  1 << size()

def escape(fuel: Nat, count: U32, +x: F64, +y: F64, +cx: F64, +cy: F64) -> U32:
  match fuel:
    case 0n: count
    case 1n+p:
      if x * x + y * y > 4.0f64:
        count
      else:
        escape(p, count + 1, x * x - y * y + cx, 2.0f64 * x * y + cy, cx, cy)

def coordinate(pixel: U32, from: F64) -> F64:
  from + 3.0f64 * U32.to_f64(pixel) / U32.to_f64(side())

def draw_row(left: Nat, +column: U32, +cy: F64, row: Array<U8>) -> Array<U8>:
  match left:
    case 0n: row
    case 1n+p:
      row[column] <- U32.to_u8(escape(255n, 0, 0.0f64, 0.0f64, coordinate(column, -2.0f64), cy))
      draw_row(p, column + 1, cy, row)

def draw(+depth: Nat, +row: U32, image: Array<U8>) -> Array<U8>:
  match depth:
    case 0n: draw_row(U32.to_nat(side()), 0, coordinate(row, -1.5f64), image)
    case 1n+p:
      (top, bottom) = Array.halves(U8, image)
      top bottom = draw(p, 2 * row, top) draw(p, 2 * row + 1, bottom)
      Array.node(U8, top, bottom)

def digest(left: Nat, +i: U32, +image: Frozen<U8>, sum: U32) -> U32:
  match left:
    case 0n: sum
    case 1n+p: digest(p, i + 1, image, sum + U8.to_u32(Frozen.get(U8, image, i)) * (2 * i + 1))

def main() -> IO(Unit):
  image = draw(size(), 0, Array.new(U8, size() + size(), 0u8))
  IO.print(U32.show(digest(U32.to_nat(side() * side()), 0, Array.freeze(U8, image), 0)))

#: tiny 4
#: larger 13
#|944174982
