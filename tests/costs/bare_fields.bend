# Reads records of 64-bit numbers out of an array, and moves a chain of them.
import Base

type Point is Data:
  Point{x: F64, y: F64}

type Chain is Data:
  End{}
  Link{weight: F64, rest: Chain}

def heavier(chain: Chain, +by: F64) -> Chain:
  match chain:
    case End{}: End{}
    case Link{weight, rest}: Link{weight + by, heavier(rest, by)}

def rounds(left: Nat, +i: U32, +points: Frozen<Point>, chain: Chain) -> Chain:
  match left:
    case 0n: chain
    case 1n+p:
      Point{x, y} = Frozen.get(Point, points, i)
      rounds(p, i + 1, points, heavier(chain, x * y))

def main() -> Chain:
  points = Array.freeze(Point, Array.new(Point, 2n, Point{0.5f64, 2.0f64}))
  rounds(1024n, 0, points, Link{0.0f64, Link{0.5f64, End{}}})

#|Link{1024.0f64, Link{1024.5f64, End{}}}
