# A fork tree updates an array in place. The proof says that, for every depth and every array deep enough, it gives
# what a plain pass over the list of the cells gives.
import Base

def step(x: U32) -> U32:
  x * 3 + 1

# The sequential definition.
def sequential(cells: List<U32>) -> List<U32>:
  match cells:
    case Nil{}: []
    case x <> rest: step(x) <> sequential(rest)

# What one leaf of the fork tree does to its part.
def sweep(a: Array<U32>) -> Array<U32>:
  match a:
    case ANode{xs, ys}: ANode{sweep(xs), sweep(ys)}
    case cell:
      (cell, x) = cell[0]
      cell[0] <- step(x)

def kernel(+depth: Nat, a: Array<U32>) -> Array<U32>:
  match depth:
    case 0n: sweep(a)
    case 1n+p:
      (low, high) = Array.halves(U32, a)
      left right = kernel(p, low) kernel(p, high)
      Array.node(U32, left, right)

# The proof. Both inductions are over the cells of `a` followed by any list, which spares them the laws of appending.
def Agrees(-updated: Array<U32>, -a: Array<U32>, -rest: List<U32>) -> Data:
  {sequential(Array.to_list.go(~U32, a, rest)) == Array.to_list.go(~U32, updated, sequential(rest)) : List<U32>}

def node_agrees(-left: Array<U32>, -right: Array<U32>, -xs: Array<U32>, -ys: Array<U32>, -rest: List<U32>,
  on_xs: Agrees(left, xs, Array.to_list.go(~U32, ys, rest)), on_ys: Agrees(right, ys, rest))
  -> Agrees(ANode{left, right}, ANode{xs, ys}, rest):
  %on_ys : {sequential(Array.to_list.go(~U32, ANode{xs, ys}, rest)) == Array.to_list.go(~U32, left, _) : List<U32>};
  on_xs

def sweep_agrees(a: Array<U32>, -rest: List<U32>) -> Agrees(sweep(a), a, rest):
  match a:
    case ALeaf{x}: {==}
    case ANode{xs, ys}:
      node_agrees(sweep(xs), sweep(ys), xs, ys, rest,
        sweep_agrees(xs, Array.to_list.go(~U32, ys, rest)), sweep_agrees(ys, rest))

def is_deep(depth: Nat, f: Frozen<U32>) -> Bool:
  Array.is_deep(U32, depth, Array.thaw(U32, f))

# A proof may use an array once, and this one needs each half twice. So it is about thawed arrays.
def kernel_agrees(+depth: Nat, +f: Frozen<U32>, -rest: List<U32>, +deep: {is_deep(depth, f) == True{} : Bool})
  -> Agrees(kernel(depth, Array.thaw(U32, f)), Array.thaw(U32, f), rest):
  match depth f:
    case 0n _: sweep_agrees(Array.thaw(U32, f), rest)
    case 1n+p FLeaf{x}: Bool.absurd(Agrees(kernel(depth, ALeaf{x}), ALeaf{x}, rest), deep)
    case 1n+p FNode{g, h}:
      -xs ys = Array.thaw(U32, g) Array.thaw(U32, h)
      node_agrees(kernel(p, xs), kernel(p, ys), xs, ys, rest,
        kernel_agrees(p, g, Array.to_list.go(~U32, ys, rest), Bool.and_left(is_deep(p, g), is_deep(p, h), deep)),
        kernel_agrees(p, h, rest, Bool.and_right(is_deep(p, g), is_deep(p, h), deep)))

law kernel_is_sequential:
  for depth: Nat
  for a: Array<U32>
  for deep: {Array.is_deep(U32, depth, a) == True{} : Bool}
  {sequential(Array.to_list(~U32, a)) == Array.to_list(~U32, kernel(depth, a)) : List<U32>}

def kernel_is_sequential(depth, a, deep):
  -Claim : Array<U32> -> Type = a => {Array.is_deep(U32, depth, a) == True{} : Bool} -> Agrees(kernel(depth, a), a, [])
  Array.as_thawed(U32, Claim, a, f => deep => kernel_agrees(depth, f, [], deep))(deep)

def numbered(n: Nat, +i: U32, a: Array<U32>) -> Array<U32>:
  match n:
    case 0n: a
    case 1n+p: numbered(p, i + 1, a[i] <- i)

def main() -> Array<U32>:
  kernel(2n, numbered(16n, 0, [0 : U32 * 16n]))

#= cells_copied: 0
#|[1, 4, 7, 10, 13, 16, 19, 22, 25, 28, 31, 34, 37, 40, 43, 46]
