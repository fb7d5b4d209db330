# Values that grow without bound are cut short, and the views beside them keep their regions.
import Base

def gather(n: Nat, +seen: Frozen<U32>, all: List<&2, Frozen<U32>>, a: Array<U32>) -> List<&2, Frozen<U32>> & Array<U32>:
  match n:
    case 0n: (all, a)
    case 1n+p: gather(p, seen, seen <> all, a)

def compose(n: Nat, f: U32 -> U32, a: Array<U32>) -> Array<U32>:
  match n:
    case 0n: a[0] <- f(0)
    case 1n+p: compose(p, x => f(x + 1), a)

@in_place
def beside(+seen: Frozen<U32>, a: Array<U32>) -> Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  (all, same) = gather(50n, seen, [], lo)
  Array.node(U32, same, compose(50n, x => x, hi))

# More loans are open at once than the analysis has numbers for.
def lend_deeply(n: Nat, all: List<&2, Frozen<U32>>) -> U32:
  match n:
    case 0n: 0
    case 1n+p:
      (a, depth) = Array.lend(U32, U32, [0 : U32 ^ 0n], v => lend_deeply(p, v <> all))
      depth + 1

def main() -> Array<U32> & U32:
  (beside(Array.freeze(U32, [0 : U32 ^ 0n]), [0 : U32 ^ 1n]), lend_deeply(40n, []))

#= cells_copied: 0
#|([0, 50], 40)
