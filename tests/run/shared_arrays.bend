# Under @unsafe, handles share cells in program order, and splitting a shared handle detaches it.
import Base

@unsafe
def seen_through(+a: Array<U32>) -> U32 & U32:
  (before, x) = Array.get(U32, a, 0)
  written = Array.set(U32, a, 0, 5)
  (after, y) = Array.get(U32, Array.join(U32, before, written), 0)
  (x, y)

@unsafe
def detached(+a: Array<U32>) -> Array<U32> & Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  (Array.set(U32, lo, 0, 9), a)

@unsafe
def tally(+depth: Nat, +a: Array<U32>) -> Array<U32>:
  match depth:
    case 0n:
      (a, old) = Array.atomic.add(a, 1, 3)
      a
    case 1n+p:
      l r = tally(p, a) tally(p, a)
      Array.join(U32, l, r)

def main() -> (U32 & U32) & (Array<U32> & Array<U32>) & Array<U32>:
  (seen_through([1 : U32 ^ 1n]), detached([1 : U32 ^ 1n]), tally(10n, [0 : U32 ^ 1n]))

#= cells_copied: 2
#|((1, 5), ([9], [1, 1]), [0, 3072])
