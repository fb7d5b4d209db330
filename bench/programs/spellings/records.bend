# Cells that are records of floats, updated in place.
import Base

def size() -> U32:
  5000000

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def unit(i: U32) -> F32:
  U32.to_f32(noise(i) >> 22n) / 1024.0

type Point is Data:
  Point{+x: F32, +y: F32, +z: F32}

def start(+i: U32) -> Point:
  Point{unit(3 * i), unit(3 * i + 1), unit(3 * i + 2)}

def turn(p: Point) -> Point:
  Point{x, y, z} = p
  Point{x * 0.5 + y * 0.25, y * 0.5 + z * 0.5, z * 0.75 + x * 0.5}

def steps(left: Nat, points: Slice<Point>) -> Slice<Point>:
  match left:
    case 0n: points
    case 1n+p: steps(p, Slice.update(~Point, ~Unit, ~(_ => _ => point => turn(point)), Unit{}, points))

def weigh(i: U32, p: Point) -> U32:
  Point{x, y, z} = p
  (F32.bits(x) + 3 * F32.bits(y) + 5 * F32.bits(z)) * (2 * i + 1)

def main() -> IO(Unit):
  points = steps(60n, Slice.tabulate(~Point, ~Unit, ~(_ => i => start(i)), Unit{}, size()))
  (_, sum) = Slice.reduce(~Point, ~U32, ~Unit, ~(_ => i => p => weigh(i, p)), ~U32.add, Unit{}, points)
  IO.print(U32.show(sum))

#: tiny 3000
#|2809323699
