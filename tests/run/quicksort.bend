# Sorts 3001 numbers in place. The data decide where each split falls, and the two sides are sorted in parallel.
import Base
import ./lib/tensor.bend as Tensor

def exchange(keys: Slice<F32>, +i: U32, j: U32) -> Slice<F32>:
  (keys, x) = Slice.get(F32, keys, i)
  (keys, y) = Slice.swap(F32, keys, j, x)
  Slice.set(F32, keys, i, y)

# Looks at n keys from i on, and moves those below the pivot to just after cell `last`. Gives the last one's place.
def partition(n: Nat, +i: U32, +last: U32, +pivot: F32, keys: Slice<F32>) -> Slice<F32> & U32:
  match n:
    case 0n: (keys, last)
    case 1n+p:
      (keys, key) = Slice.get(F32, keys, i)
      if key < pivot: partition(p, i + 1, last + 1, pivot, exchange(keys, i, last + 1))
      else: partition(p, i + 1, last, pivot, keys)

# Both sides of a split are shorter than the whole, so its length is enough fuel.
def sort(+fuel: Nat, keys: Slice<F32>) -> Slice<F32>:
  match fuel:
    case 0n: keys
    case 1n+p:
      (keys, +length) = Slice.size(F32, keys)
      if U32.is_eq(length, 1):
        keys
      else:
        (keys, pivot) = Slice.get(F32, exchange(keys, 0, length / 2), 0)
        (keys, +place) = partition(U32.to_nat(length - 1), 1, 0, pivot, keys)
        # The pivot may go with either side, and neither may be empty.
        (small, large) = Slice.split_at(F32, exchange(keys, 0, place), U32.max(place, 1))
        small large = sort(p, small) sort(p, large)
        Slice.join(F32, small, large)

def main() -> U32:
  Tensor.digest(sort(3001n, Tensor.sample(3001, 389)))

#= cells_copied: 0
#|2144492708
