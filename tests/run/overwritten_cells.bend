# A constructor without fields replaces a cell that holds data, and that data is released.
import Base

def churn(n: Nat, +i: U32, a: Array<Maybe<&2, U32>>) -> Array<Maybe<&2, U32>>:
  match n:
    case 0n: a
    case 1n+p:
      a[i] <- None{}
      a[i + 1] <- Some{i}
      churn(p, i + 1, a)

def main() -> Array<Maybe<&2, U32>>:
  churn(102n, 0, Array.new(Maybe<&2, U32>, 2n, None{}))

#|[None{}, None{}, Some{101}, None{}]
