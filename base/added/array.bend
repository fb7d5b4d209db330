# Splitting arrays, and sharing them for reading. The bodies are models for proofs; a run moves no cell unless a
# comment says so.

# The same as `Array.get`: an index always wraps.
def Array.get_unchecked(-T: Data, a: Array<T>, +i: U32) -> Array<T> & T:
  Array.get(T, a, i)

law $Array.halves_of_one_cell:
  for -T: Type
  for cell: T
  Array<T> & Array<T>

# The lower and the upper half. On one cell it is stuck in the checker, and a run stops.
def Array.halves(-T: Type, a: Array<T>) -> Array<T> & Array<T>:
  match a:
    case ALeaf{x}: $Array.halves_of_one_cell(T, x)
    case ANode{xs, ys}: (xs, ys)

# Joins two arrays of one length. It copies them unless ys starts where xs ends.
def Array.node(-T: Type, xs: Array<T>, ys: Array<T>) -> Array<T>:
  ANode{xs, ys}

# A read-only array, which any number may hold.
type Frozen<-T: Data> is Data:
  FLeaf{value: T}
  FNode{xs: Frozen<T>, ys: Frozen<T>}

def Array.freeze(-T: Data, a: Array<T>) -> Frozen<T>:
  match a:
    case ALeaf{x}: FLeaf{x}
    case ANode{xs, ys}: FNode{Array.freeze(T, xs), Array.freeze(T, ys)}

# Makes the cells writable again. It copies them if another reader is still alive.
def Array.thaw(-T: Data, f: Frozen<T>) -> Array<T>:
  match f:
    case FLeaf{x}: ALeaf{x}
    case FNode{xs, ys}: ANode{Array.thaw(T, xs), Array.thaw(T, ys)}

# Lets k read the array, then gives the array back. It copies the cells if a reader outlives k.
def Array.lend(-T: Data, -R: Type, a: Array<T>, k: Frozen<T> -> R) -> Array<T> & R:
  $Array.lend(T, R, a, k)

# This names the array twice, so that the equation of a loan holds by computation. It taints nothing, because it equals
# the safe `+f = freeze(a); (thaw(f), k(f))`.
@unsafe
def $Array.lend(-T: Data, -R: Type, +a: Array<T>, k: Frozen<T> -> R) -> Array<T> & R:
  (a, k(Array.freeze(T, a)))

# The cell at i modulo the length.
def Frozen.get(-T: Data, f: Frozen<T>, i: U32) -> T:
  Pair.snd(Array<T>, T, Array.get(T, Array.thaw(T, f), i))

def Frozen.size(-T: Data, f: Frozen<T>) -> U32:
  Pair.snd(Array<T>, U32, Array.size(T, Array.thaw(T, f)))
