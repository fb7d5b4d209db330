# Array.map and Array.to_list keep the order of the cells, whatever their type and number.
import Base

def count_up(n: Nat, +i: U32, a: Array<U32>) -> Array<U32>:
  match n:
    case 0n: a
    case 1n+p: count_up(p, i + 1, a[i] <- i)

def indices(+depth: Nat) -> Array<U32>:
  count_up(Nat.pow(2n, depth), 0, Array.new(U32, depth, 0))

def main() -> List<String> & List<String> & List<U32>:
  one = Array.map(~U32, ~String, ~U32.show, indices(0n))
  cubes = Array.map(~U32, ~I64, ~(x => I64.neg(I64.pow(U32.to_i64(x * 1000), 3n))), indices(2n))
  squares = Array.map(~U32, ~U32, ~(x => U32.mul(x, x)), indices(3n))
  texts = Array.map(~I64, ~String, ~I64.show, cubes)
  (Array.to_list(~String, one), Array.to_list(~String, texts), Array.to_list(~U32, squares))

#|(["0"], ["0", "-1000000000", "-8000000000", "-27000000000"], [0, 1, 4, 9, 16, 25, 36, 49])
