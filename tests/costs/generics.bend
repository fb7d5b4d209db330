# Wide numbers and records pass through generic defs, of Base and of the program, and none gets a box.
import Base

type Vec3<-T: Data> is Data:
  Vec3{+x: T, +y: T, +z: T}

def rotated(-T: Data, v: Vec3<T>) -> Vec3<T>:
  Vec3{x, y, z} = v
  Vec3{y, z, x}

# It calls itself, so it is never inlined.
def spun(-T: Data, turns: Nat, v: Vec3<T>) -> Vec3<T>:
  match turns:
    case 0n: v
    case 1n+p: spun(T, p, rotated(T, v))

def head(-T: Data, v: Vec3<T>) -> T:
  Vec3{x, _, _} = v
  x

def either(-T: Data, +c: Bool, +a: T, +b: T) -> T:
  Pair.fst(T, T, (Bool.pick(T, c, a, b), Bool.pick(T, c, b, a)))

def only_if(-T: Data, c: Bool, x: T) -> Maybe<&2, T>:
  if c:
    Some{x}
  else:
    None{}

def rounds(left: Nat, +i: U32, sum: U64) -> U64:
  match left:
    case 0n: sum
    case 1n+p:
      +n = U32.to_u64(i)
      +v = {Vec3{n, 1u64, 2u64} : Vec3<U64>}
      a = head(U64, spun(U64, U32.to_nat(i % 3), v))
      b = head(U64, head(Vec3<U64>, spun(Vec3<U64>, U32.to_nat(i % 5), Vec3{v, v, v})))
      c = head(U64, either(Vec3<U64>, U32.is_even(i), v, rotated(U64, v)))
      d = Maybe.default(&2, U64, only_if(U64, U32.is_even(i), n), 7u64)
      rounds(p, i + 1, sum + a + b + c + d)

def main() -> U64:
  rounds(1024n, 0, 0u64)

#|1227092u64
