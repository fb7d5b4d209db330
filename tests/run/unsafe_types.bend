# An `@unsafe` type is erased, but lets defs with no such mark use a closure or an array twice.
import Base

@unsafe
def Twice() -> Type:
  @+f: (U32 -> U32) -> U32

def twice() -> Twice():
  f => f(f(1))

def sum(xs: List<U32>) -> U32:
  match xs:
    case []: 0
    case h <> t: h + sum(t)

def make(n: Nat, xs: List<U32>) -> U32 -> U32:
  match n:
    case 0n: x => x + sum(xs)
    case 1n+p: make(p, 1 <> xs)

def run(n: Nat, total: U32) -> U32:
  match n:
    case 0n: total
    case 1n++p: run(p, total + twice()(make(p, [])))

@unsafe
def Both() -> Type:
  @+a: Array<U32> -> Array<U32> & Array<U32>

def fill(+d: Nat, +v: U32, a: Array<U32>) -> Array<U32>:
  match d:
    case 0n: a[0] <- v
    case 1n+p:
      (lo, hi) = Array.halves(U32, a)
      l r = fill(p, v * 2, lo) fill(p, v * 2 + 1, hi)
      Array.node(U32, l, r)

def read(a: Array<U32>) -> Array<U32>:
  (a, x) = a[1]
  a[0] <- x + 100

def both() -> Both():
  a => (read(fill(2n, 1, a)), a)

def main() -> U32 & Array<U32> & Array<U32>:
  (run(100n, 0), both()(Array.new(U32, 2n, 0)))

#|(10000, [105, 5, 6, 7], [0, 0, 0, 0])
