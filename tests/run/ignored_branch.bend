# A list whose only use after the sum is in a branch whose results are ignored. Its tail must outlive it.
import Base

def sum(xs: +List<U32>) -> U32:
  match xs:
    case []: 0
    case h <> t: h + sum(t)

def upto(n: Nat, +i: U32) -> +List<U32>:
  match n:
    case 0n: []
    case 1n+p: i <> upto(p, i + 1)

def sign(d: Bool) -> U32:
  if d:
    1
  else:
    2

def pick(c: Bool, d: Bool, xs: +List<U32>) -> +List<U32> & U32:
  if c:
    (xs, sign(d))
  else:
    ([], 0)

def f(n: Nat, +xs: +List<U32>, +k: U32) -> U32:
  match n:
    case 0n: k
    case 1n+p:
      match xs:
        case []: 0
        case h <> t:
          other = upto(U32.to_nat(k), 100)
          +s = sum(t)
          (u, v) = pick(s < 5, s < 9, xs)
          f(p, other, k + 1) + s

def main() -> U32:
  f(1n, upto(4n, 1), 4)

#|14
