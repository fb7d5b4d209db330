# An arm that cannot be taken does not spoil a region. One that can, does.
import Base

def or_new(found: Maybe<&1, Array<U32>>) -> Array<U32>:
  match found:
    case None{}: [9 : U32 ^ 0n]
    case Some{a}: a

def search(n: Nat, a: Array<U32>) -> Maybe<&1, Array<U32>> & U32:
  match n:
    case 0n: (Some{a}, 0)
    case 1n+p:
      (found, steps) = search(p, a)
      (found, steps + 1)

@in_place
def always(a: Array<U32>) -> Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  (found, steps) = search(3n, lo)
  Array.node(U32, or_new(found), hi[0] <- steps)

def keep(wanted: Bool, a: Array<U32>) -> Maybe<&1, Maybe<&1, Array<U32>>>:
  if wanted: Some{Some{a}}
  else: Some{None{}}

def sometimes(wanted: Bool, a: Array<U32>) -> Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  match keep(wanted, lo):
    case Some{inner}: Array.node(U32, or_new(inner), hi)
    case None{}: hi

def main() -> Array<U32>:
  sometimes(False{}, always([0 : U32 ^ 1n]))

#= cells_copied: 2
#|[9, 3]
