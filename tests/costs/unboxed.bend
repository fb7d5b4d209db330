# Numbers that take all 64 bits, in the fields of generic data, and a narrow one that is a constructor's only field.
import Base

type Tree<-T: Data> is Data:
  Tip{}
  Fork{left: Tree<T>, value: T, right: Tree<T>}

def next(x: U64) -> U64:
  x * 6364136223846793005u64 + 1442695040888963407u64

def hashes(n: Nat, +x: U64) -> List<&2, U64>:
  match n:
    case 0n: []
    case 1n+p: x <> hashes(p, next(x))

def total(xs: List<&2, U64>, t: U64) -> U64:
  match xs:
    case []: t
    case x <> rest: total(rest, t * 31u64 + x)

def signed(xs: List<&2, U64>) -> List<(I64 & U32)>:
  match xs:
    case []: []
    case +x <> rest: (U64.to_i64(x), U64.to_u32(x)) <> signed(rest)

def least(xs: List<(I64 & U32)>, low: I64) -> I64:
  match xs:
    case []: low
    case (x, by) <> rest: least(rest, I64.min(low, x + U32.to_i64(by)))

def grown(depth: Nat, +x: U64) -> Tree<U64>:
  match depth:
    case 0n: Tip{}
    case 1n++p: Fork{grown(p, next(x)), x, grown(p, next(x + 1u64))}

def flat(-T: Data, tree: Tree<T>, later: List<&2, T>) -> List<&2, T>:
  match tree:
    case Tip{}: later
    case Fork{left, value, right}: flat(T, left, value <> flat(T, right, later))

def halves(n: Nat, +i: U32) -> List<Maybe<&2, U32>>:
  match n:
    case 0n: []
    case 1n+p: Bool.pick(Maybe<&2, U32>, U32.is_even(i), Some{i / 2}, None{}) <> halves(p, i + 1)

def found(xs: List<Maybe<&2, U32>>, sum: U32) -> U32:
  match xs:
    case []: sum
    case None{} <> rest: found(rest, sum)
    case Some{x} <> rest: found(rest, sum + x)

# What the host shows keeps the plain constructors.
def main() -> U64 & I64 & U64 & U32 & List<U64>:
  reversed = total(List.reverse(&2, U64, hashes(1024n, 1u64)), 0u64)
  in_order = total(flat(U64, grown(10n, 2u64), []), 0u64)
  (reversed, least(signed(hashes(1024n, 3u64)), 0i64), in_order, found(halves(1024n, 0), 0), [next(1u64), next(2u64)])

#|(7028875224943428096u64, -9197125160657940540i64, 12433495556085111535u64, 130816, [7806831264735756412u64, 14170967488582549417u64])
