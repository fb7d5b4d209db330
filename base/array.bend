# Arrays. Every index is taken modulo the length. An array is never Data, so a read gives it back.
# The definitions on trees are for proofs: in a run, `size`, `get`, `set` and `swap` take constant time.

# 2^d copies of v.
def Array.new(-T: Data, +d: Nat, +v: T) -> Array<T>:
  match d:
    case 0n: ALeaf{v}
    case 1n+p: ANode{Array.new(T, p, v), Array.new(T, p, v)}

def Array.size.node(-T: Type, ys: Array<T>, r: Array<T> & U32) -> Array<T> & U32:
  (xs, n) = r
  (ANode{xs, ys}, U32.shl(n))

def Array.size(-T: Type, a: Array<T>) -> Array<T> & U32:
  match a:
    case ALeaf{x}: (ALeaf{x}, 1)
    case ANode{xs, ys}: Array.size.node(T, ys, Array.size(T, xs))

def Array.swap.lo(-T: Type, ys: Array<T>, r: Array<T> & T) -> Array<T> & T:
  (xs, x) = r
  (ANode{xs, ys}, x)

def Array.swap.hi(-T: Type, xs: Array<T>, r: Array<T> & T) -> Array<T> & T:
  (ys, x) = r
  (ANode{xs, ys}, x)

# Whether cell i of n lies in the lower half.
def $Array.is_low(i: U32, n: U32) -> Bool:
  U32.is_lt(i, U32.shr(n))

# Reads cell i of n; `z` says that it lies in the lower half.
def Array.get.go(-T: Data, a: Array<T>, n: U32, +i: U32, z: Bool) -> Array<T> & T:
  match a z:
    case ALeaf{+x} _: (ALeaf{x}, x)
    case ANode{xs, ys} True{}:
      +half = U32.shr(n)
      Array.swap.lo(T, ys, Array.get.go(T, xs, half, i, $Array.is_low(i, half)))
    case ANode{xs, ys} False{}:
      +half = U32.shr(n)
      +j = U32.sub(i, half)
      Array.swap.hi(T, xs, Array.get.go(T, ys, half, j, $Array.is_low(j, half)))

def Array.get.at(-T: Data, i: U32, an: Array<T> & U32) -> Array<T> & T:
  (a, +n) = an
  +j = U32.and(i, U32.sub(n, 1))
  Array.get.go(T, a, n, j, $Array.is_low(j, n))

# Written `a[i]`.
def Array.get(-T: Data, a: Array<T>, +i: U32) -> Array<T> & T:
  Array.get.at(T, i, Array.size(T, a))

def Array.swap.go(-T: Type, a: Array<T>, n: U32, +i: U32, v: T, z: Bool) -> Array<T> & T:
  match a z:
    case ALeaf{x} _: (ALeaf{v}, x)
    case ANode{xs, ys} True{}:
      +half = U32.shr(n)
      Array.swap.lo(T, ys, Array.swap.go(T, xs, half, i, v, $Array.is_low(i, half)))
    case ANode{xs, ys} False{}:
      +half = U32.shr(n)
      +j = U32.sub(i, half)
      Array.swap.hi(T, xs, Array.swap.go(T, ys, half, j, v, $Array.is_low(j, half)))

def Array.swap.at(-T: Type, i: U32, v: T, an: Array<T> & U32) -> Array<T> & T:
  (a, +n) = an
  +j = U32.and(i, U32.sub(n, 1))
  Array.swap.go(T, a, n, j, v, $Array.is_low(j, n))

# Stores v and gives the old value. It is the only indexed read of a cell that is not Data.
def Array.swap(-T: Type, a: Array<T>, +i: U32, v: T) -> Array<T> & T:
  Array.swap.at(T, i, v, Array.size(T, a))

# Keeps the array and drops the value that came with it.
def Array.set.fin(-T: Type, r: Array<T> & T) -> Array<T>:
  (a, _) = r
  a

# Written `a[i] <- v`.
def Array.set(-T: Type, a: Array<T>, i: U32, v: T) -> Array<T>:
  Array.set.fin(T, Array.swap(T, a, i, v))

def Array.clone.node(-T: Data, cx: Array<T> & Array<T>, cy: Array<T> & Array<T>) -> Array<T> & Array<T>:
  (xs, xs_copy) = cx
  (ys, ys_copy) = cy
  (ANode{xs, ys}, ANode{xs_copy, ys_copy})

# The original, and an independent copy.
def Array.clone(-T: Data, a: Array<T>) -> Array<T> & Array<T>:
  match a:
    case ALeaf{+x}: (ALeaf{x}, ALeaf{x})
    case ANode{xs, ys}: Array.clone.node(T, Array.clone(T, xs), Array.clone(T, ys))

def Array.to_list.go(~T: Type, a: Array<T>, acc: List<T>) -> List<T>:
  match a:
    case ALeaf{x}: x <> acc
    case ANode{xs, ys}: Array.to_list.go(~T, xs, Array.to_list.go(~T, ys, acc))

def Array.to_list(~T: Type, a: Array<T>) -> List<T>:
  Array.to_list.go(~T, a, [])

def $Array.map.fill(~T: Data, ~U: Data, ~f: T -> U, left: Nat, +i: U32, from: Array<T>, to: Array<U>) -> Array<U>:
  match left:
    case 0n: to
    case 1n+p:
      (rest, +x) = Array.get(T, from, i)
      $Array.map.fill(~T, ~U, ~f, p, U32.inc(i), rest, Array.set(U, to, i, f(x)))

# A new array of the same length. It applies f once to each cell.
def Array.map(~T: Data, ~U: Data, ~f: T -> U, a: Array<T>) -> Array<U>:
  (sized, +n) = Array.size(T, a)
  (from, +first) = Array.get(T, sized, 0)
  $Array.map.fill(~T, ~U, ~f, U32.to_nat(U32.sub(n, 1)), 1, from, Array.new(U, U32.log2(n), f(first)))

# Two handles to the same cells: a write through one is seen through the other.
@unsafe
def Array.fork(-T: Type, +a: Array<T>) -> Array<T> & Array<T>:
  (a, a)

# Gives up the handle `b`, once the work that produces it is done.
@unsafe
def Array.join(-T: Type, a: Array<T>, b: Array<T>) -> Array<T>:
  a

# Each atomic combines v into cell i in one indivisible step, and gives the cell's old value.

law Array.atomic.add:
  for a: Array<U32>
  for +i: U32
  for +v: U32
  Array<U32> & U32

law Array.atomic.min:
  for a: Array<U32>
  for +i: U32
  for +v: U32
  Array<U32> & U32

law Array.atomic.max:
  for a: Array<U32>
  for +i: U32
  for +v: U32
  Array<U32> & U32

law Array.atomic.and:
  for a: Array<U32>
  for +i: U32
  for +v: U32
  Array<U32> & U32

law Array.atomic.or:
  for a: Array<U32>
  for +i: U32
  for +v: U32
  Array<U32> & U32

law Array.atomic.xor:
  for a: Array<U32>
  for +i: U32
  for +v: U32
  Array<U32> & U32

# Stores v.
law Array.atomic.exch:
  for a: Array<U32>
  for +i: U32
  for +v: U32
  Array<U32> & U32

# Stores v if the cell holds x.
law Array.atomic.cas:
  for a: Array<U32>
  for +i: U32
  for +x: U32
  for +v: U32
  Array<U32> & U32

law Array.atomic.fadd:
  for a: Array<F32>
  for +i: U32
  for +v: F32
  Array<F32> & F32
