# A wide number and an array go to parameters that are borrowed where they are lists. No box may be left behind.
import Base

def D(b: Bool) -> Data:
  match b:
    case True{}: F64
    case False{}: +List<U32>

def see(n: Nat, +b: Bool, +x: D(b)) -> U32:
  match n:
    case 1n+p: see(p, b, x) * 3
    case 0n:
      match b:
        case True{}: F64.to_u32(x)
        case False{}:
          match x:
            case []: 0
            case h <> t: h

def go(n: Nat, +v: F64) -> U32:
  match n:
    case 0n: 0
    case 1n+p: see(1n, True{}, v) + go(p, v + 1.0f64)

def W(X: Type, b: Bool) -> Type:
  match b:
    case True{}: X
    case False{}: +List<U32>

def look(-X: Type, n: Nat, +b: Bool, x: W(X, b)) -> W(X, b) & U32:
  match n:
    case 1n+p:
      (x, k) = look(X, p, b, x)
      (x, k * 2 + 1)
    case 0n:
      match b:
        case True{}: (x, 0)
        case False{}:
          match x:
            case []: ([], 0)
            case +h <> t: (h <> t, h)

def even(n: Nat) -> Bool:
  match n:
    case 0n: True{}
    case 1n+p: Bool.not(even(p))

def halves() -> Array<U32>:
  (lo, hi) = Array.halves(U32, Array.new(U32, 2n, 5))
  (lo, k) = look(Array<U32>, 2n, even(40n), lo)
  lo[0] <- k
  Array.node(U32, lo, hi)

def main() -> U32 & Array<U32>:
  (go(100n, 1.5f64) + see(1n, False{}, [1]), halves())

#|(15153, [3, 5, 5, 5])
