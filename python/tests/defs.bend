import Base

type Point is Data:
  Point{x: F64, y: F32, from: Bool}

type Shape is Data:
  Dot{}
  Circle{radius: I16}
  Polygon{name: String, corners: List<&2, Point>}

type State is Type:
  State{field: Slice<F64>, steps: U32}

type Tree is Data:
  Leaf{weight: F64}
  Branch{left: Tree, right: Tree, others: List<&2, Tree>}

def numbers(all: U8 & U16 & I16 & U32 & I32 & U64 & I64 & Nat & F32 & F64 & Char) -> U8 & U16 & I16 & U32 & I32 & U64 & I64 & Nat & F32 & F64 & Char:
  all

@kernel
def grow(shape: Shape) -> Shape:
  match shape:
    case Dot{}:
      return Circle{-1}
    case Circle{radius}:
      return Polygon{f"r={radius}", [Point{F64(radius), 0.5, true}]}
    case Polygon{name, corners}:
      return Polygon{name ++ "é𝄞", List.reverse(corners)}

@kernel
def describe(shapes: List<Shape>, scale: Maybe<&2, I64>, flag: Bool) -> List<Shape> & Maybe<&2, I64> & Bool:
  match scale:
    case None{}:
      return (List.map(grow, shapes), Some{-7}, !flag)
    case Some{factor}:
      return (shapes, None{}, factor < 0)

def mirror(tree: Tree) -> Tree:
  match tree:
    case Leaf{weight}: Leaf{F64.neg(weight)}
    case Branch{left, right, others}: Branch{mirror(right), mirror(left), others}

def same(-A: Type, x: A) -> A:
  x

@kernel
def step(old: &Tile<F32>, new: Tile<F32>) -> Tile<F32>:
  (rows, cols) = shape(old)
  parallel for i in 1..rows - 1:
    for j in 1..cols - 1:
      new[i, j] = 0.25 * (old[i - 1, j] + old[i + 1, j] + old[i, j - 1] + old[i, j + 1])
  return new

# One result of each origin: a new block, the caller's own cells, a part of them, and a thaw of them.
@kernel
def origins(cube: &Tensor<I64, 3n>) -> Tensor<I64, 3n> & &Tensor<I64, 3n> & &Tile<I64> & Tensor<I64, 3n>:
  own = thaw(cube)
  own += 1
  return (2 * cube, cube, cube[.., .., 1], own)

# It drops `spent`, and may drop `maybe`.
@kernel
def owners(spent: Slice<F64>, maybe: Slice<F64>, state: State) -> Maybe<&1, Slice<F64>> & State:
  State{field, steps} = state
  spent *= 2
  maybe += spent
  field += spent
  if steps == 0:
    return (None{}, State{field, 1})
  return (Some{maybe}, State{field, steps + 1})

@kernel
def mark(v: &Slice<U8>, wanted: &Slice<Bool>, seen: Slice<Bool>) -> Slice<Bool> & Slice<Bool>:
  parallel for i in 0..len(v):
    seen[i] = seen[i] || (wanted[i] && v[i] > 1)
  return (seen, v > 1)

# Each leaf takes `rounds` steps, and then reads `places[i]` of a new tensor.
@kernel
def gather(places: &Slice<U32>, rounds: U64, cells: U32) -> U64:
  table = [U64(i) for i in 0..cells]
  out = fill(0u64, len(places))
  parallel for i in 0..len(places):
    x = table[places[i]]
    for _ in 0..rounds:
      x = x * 6364136223846793005 + 1
    out[i] = x
  return sum(out)

@kernel
def greet(name: String, pause: U32, visits: Slice<U32>) -> IO(U32 & Slice<U32>):
  visits += 1
  IO.print("hello, " ++ name)
  IO.sleep(pause)
  if pause == 1:
    IO.die(3, "too short")
  return (pause + 1, visits)

type Speed is Data:
  Speed{along: F64, spin: U8}

type Body is Data:
  Body{kind: U8, speed: Speed, place: F32}

@kernel
def drift(bodies: Slice<Body>) -> Slice<Body> & Slice<Speed>:
  parallel for i in 0..len(bodies): bodies[i].place += F32(bodies[i].speed.along) * F32(bodies[i].kind)
  speeds = [body.speed for body in bodies]
  return (bodies, speeds)
