# A thaw, or a match on a frozen array, copies the cells if there is another reader.
import Base

@in_place
def of_a_parameter(f: Frozen<U32>) -> Array<U32>:
  Array.thaw(U32, f)

@in_place
def beside_a_reader(s: Slice<U32>) -> Slice<U32> & FrozenSlice<U32>:
  +f = Slice.freeze(U32, s)
  (Slice.thaw(U32, f), f)

@in_place
def matched(f: Frozen<U32>) -> Frozen<U32>:
  match f:
    case FLeaf{x}: FLeaf{x}
    case FNode{lo, hi}: lo

@in_place
def alone(a: Array<U32>) -> Array<U32>:
  Array.thaw(U32, Array.freeze(U32, a))
