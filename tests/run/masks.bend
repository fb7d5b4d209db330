# A `Bool` is stored in a byte and another enum in four, whether or not the code knows the type. `None{}` stays a term.
import Base

type Light is Data:
  Red{}
  Amber{}
  Green{}

def next(light: Light) -> Light:
  match light:
    case Red{}: Green{}
    case Amber{}: Red{}
    case Green{}: Amber{}

def seconds(light: Light) -> U32:
  match light:
    case Red{}: 100
    case Amber{}: 10
    case Green{}: 1

def flip(a: Array<Bool>) -> Array<Bool>:
  match a:
    case ALeaf{x}: ALeaf{Bool.not(x)}
    case ANode{xs, ys}:
      left right = flip(xs) flip(ys)
      ANode{left, right}

# The cells' type depends on a value, so no copy of this knows it.
def Cell(kind: Nat) -> Data:
  match kind:
    case 0n: Bool
    case 1n+_: Light

def made(-kind: Nat, x: Cell(kind), y: Cell(kind)) -> Array<Cell(kind)>:
  Array.set(Cell(kind), Array.new(Cell(kind), 2n, x), 1, y)

@kernel
def masks(n: U32) -> List<&2, U32>:
  is_prime = fill(true, n)
  is_prime[..2] = false
  for p in 2..n:
    if is_prime[p] && p * p < n: is_prime[p * p.. step p] = false
  is_odd = [i % 2 == 1 for i in 0..n]
  parity = scan((a, b) => Bool.xor(a, b), is_odd)
  hit = fill(false, n)
  parallel for i in 0..10: hit[i * i] = true
  rows = [any(is_prime[10 * i..10 * i + 10]) for i in 0..n / 10]
  return [sum(U32(is_prime)), sum(U32(parity)), sum(U32(hit)), sum(U32(rows)), sum(U32(sort(is_odd)[..n / 2 + 3]))]

@kernel
def lights(n: U32) -> U32:
  road = [Red{} if i % 4 == 0 else Amber{} for i in 0..n]
  parallel for i in 0..n: road[i] = next(road[i])
  road[0] = Amber{}
  return sum(seconds(light) for light in road)

def main() -> List<&2, U32> & U32 & Array<Bool> & Array<Light> & Array<Maybe<&2, U32>>:
  maybes = Array.set(Maybe<&2, U32>, Array.new(Maybe<&2, U32>, 1n, Some{7}), 0, None{})
  (masks(1000), lights(1000), flip(made(0n, False{}, U32.is_lt(lights(1), 11))), made(1n, Red{}, next(Red{})), maybes)

#|([168, 500, 10, 93, 3], 75259, [True{}, False{}, True{}, True{}], [Red{}, Green{}, Red{}, Red{}], [None{}, Some{7}])
