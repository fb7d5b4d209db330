# A generic def has a copy for each shape of its types, and one for types that are not known. All of them agree.
import Base

type Two<-T: Data> is Data:
  Two{+left: T, +right: T}

type Packed is Type:
  Packed{-T: Data, +one: T, +other: T, show: T -> String}

def left(-T: Data, two: Two<T>) -> T:
  Two{x, _} = two
  x

# Polymorphic recursion: the type doubles at each level.
def doubled(-T: Data, depth: Nat, +x: T) -> T:
  match depth:
    case 0n: x
    case 1n+p: left(T, doubled(Two<T>, p, Two{x, x}))

# The types change places at each call.
def exchanged(-A: Data, -B: Data, times: Nat, a: A, b: B, calls: U64) -> U64:
  match times:
    case 0n: calls
    case 1n+p: exchanged(B, A, p, b, a, calls + 1u64)

# Both halves are written at once and joined again, which is proved to copy nothing.
@in_place
def fill(-T: Data, +depth: Nat, +x: T, +y: T, a: Array<T>) -> Array<T>:
  match depth:
    case 0n: Array.set(T, a, 0, x)
    case 1n+p:
      (lo, hi) = Array.halves(T, a)
      l r = fill(T, p, x, y, lo) fill(T, p, y, x, hi)
      Array.node(T, l, r)

def filled(-T: Data, +x: T, +y: T) -> Array<T>:
  fill(T, 2n, x, y, Array.new(T, 2n, x))

# The type is known only to whoever packed the values.
def unpacked(packed: Packed) -> String:
  Packed{T, one, other, show} = packed
  (_, x) = Array.get(T, filled(T, one, other), 1)
  show(x)

def Chosen(wide: Bool) -> Data:
  if wide:
    F64
  else:
    U8

def chosen(+wide: Bool) -> Chosen(wide):
  match wide:
    case True{}: 0.5f64
    case False{}: 9u8

def twice(+wide: Bool) -> Array<Chosen(wide)>:
  filled(Chosen(wide), chosen(wide), chosen(wide))

# A type that is not erased, and one that comes after a match.
def kept(T: Data, x: T) -> T:
  x

def late(c: Bool, -T: Data, a: T, b: T) -> T:
  match c:
    case True{}: a
    case False{}: b

def partly(f: F64 -> F64) -> F64:
  f(4.0f64)

def main() -> F64 & Two<U8> & Array<F64> & Array<Bool> & Array<String> & Array<Two<I64>> & String & Array<F64> & F64 & U64
  & F64 & U64:
  (doubled(F64, 20n, 1.5f64), doubled(Two<U8>, 3n, Two{1u8, 2u8}), filled(F64, 1.0f64, 2.0f64),
    filled(Bool, True{}, False{}), filled(String, "a", "b"), filled(Two<I64>, Two{-1i64, 2i64}, Two{3i64, 4i64}),
    unpacked(Packed{U64, 5u64, 6u64, U64.show}), twice(True{}), kept(F64, 2.5f64), late(False{}, U64, 1u64, 2u64),
    partly(Bool.pick(F64, False{}, 3.0f64)), exchanged(U64, F64, 5n, 1u64, 2.0f64, 0u64))

#= cells_copied: 0
#|(1.5f64, Two{1u8, 2u8}, [1.0f64, 2.0f64, 2.0f64, 1.0f64], [True{}, False{}, False{}, True{}], ["a", "b", "b", "a"], [Two{-1i64, 2i64}, Two{3i64, 4i64}, Two{3i64, 4i64}, Two{-1i64, 2i64}], "6", [0.5f64, 0.5f64, 0.5f64, 0.5f64], 2.5f64, 2u64, 4.0f64, 5u64)
