# Records go in and out of cells, by index, by a generic def and by matching, and none is ever allocated.
import Base

type Vec2<-T: Data> is Data:
  Vec2{+x: T, +y: T}

type Body is Data:
  Body{+at: Vec2<U64>, +is_moving: Bool}

def exchange(-T: Data, +i: U32, +j: U32, a: Array<T>) -> Array<T>:
  (a, x) = Array.get(T, a, i)
  (a, y) = Array.swap(T, a, j, x)
  Array.set(T, a, i, y)

def rounds(left: Nat, +i: U32, a: Array<Body>) -> Array<Body>:
  match left:
    case 0n: a
    case 1n+p:
      (a, Body{Vec2{x, y}, is_moving}) = a[i]
      rounds(p, i + 1, exchange(Body, i, i / 2, Array.set(Body, a, i, Body{Vec2{x + U32.to_u64(i), y}, Bool.not(is_moving)})))

def moved(a: Array<Body>) -> Array<Body>:
  match a:
    case ALeaf{Body{Vec2{x, y}, is_moving}}: ALeaf{Body{Vec2{x + y, y}, is_moving}}
    case ANode{l, r}: ANode{moved(l), moved(r)}

def total(left: Nat, +i: U32, +cells: Frozen<Body>, sum: U64) -> U64:
  match left:
    case 0n: sum
    case 1n+p:
      Body{Vec2{x, _}, is_moving} = Frozen.get(Body, cells, i)
      total(p, i + 1, cells, sum + Bool.pick(U64, is_moving, x, 0u64))

def main() -> U64:
  bodies = rounds(1024n, 0, Array.new(Body, 10n, Body{Vec2{0u64, 3u64}, False{}}))
  total(1024n, 0, Array.freeze(Body, moved(bodies)), 0u64)

#|526848u64
