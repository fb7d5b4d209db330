# Code that does not know its element type and code that does agree on how cells are stored.
import Base

# Recursive, so that it is called and not copied into its callers.
def spread(-T: Data, n: Nat, +i: U32, +value: T, a: Array<T>) -> Array<T>:
  match n:
    case 0n: a
    case 1n+p: spread(T, p, i + 2, value, Array.set(T, a, i, value))

def striped(-T: Data, even: T, odd: T) -> Array<T>:
  spread(T, 2n, 1, odd, Array.new(T, 2n, even))

type Point is Data:
  Point{x: F32, name: String}

def main() -> Array<U8> & Array<F32> & Array<I64> & Array<Nat> & Array<Bool> & Array<Char> & Array<Point>:
  (Array.set(U8, striped(U8, 1u8, 255u8), 2, 7u8),
   Array.set(F32, striped(F32, 0.0, 1.5), 2, 2.5),
   Array.set(I64, striped(I64, -1i64, 5000000000i64), 2, 7i64),
   Array.set(Nat, striped(Nat, 0n, 4000000000n), 2, 7n),
   Array.set(Bool, striped(Bool, False{}, True{}), 2, True{}),
   Array.set(Char, striped(Char, 'a', '\n'), 2, 'é'),
   Array.set(Point, striped(Point, Point{0.5, "p"}, Point{1.0, "q"}), 2, Point{2.0, ""}))

#|([1u8, 255u8, 7u8, 255u8], [0.0, 1.5, 2.5, 1.5], [-1i64, 5000000000i64, 7i64, 5000000000i64], [0n, 4000000000n, 7n, 4000000000n], [False{}, True{}, True{}, True{}], ['a', '\n', 'é', '\n'], [Point{0.5, "p"}, Point{1.0, "q"}, Point{2.0, ""}, Point{1.0, "q"}])
