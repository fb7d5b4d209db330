# What every random program starts with, after its own `Cell`, `cell` and `weight`.

def next(k: U32) -> U32:
  +mixed = k * 1664525 + 1013904223
  U32.xor(mixed, mixed / 65536)

def flag(k: U32) -> Bool:
  U32.is_even(k / 16)

def width(+n: U32) -> U32:
  if U32.is_zero(n % 3): 3
  elif U32.is_even(n): 2
  else: 1

def numbered(n: Nat, +i: U32, s: Slice<Cell()>) -> Slice<Cell()>:
  match n:
    case 0n: s
    case 1n+p: numbered(p, i + 1, Slice.set(Cell(), s, i, cell(i)))

def start(+length: U32) -> Slice<Cell()>:
  numbered(U32.to_nat(length), 0, Slice.new(Cell(), length, cell(0)))

def digest(n: Nat, +i: U32, s: Slice<Cell()>, hash: U32) -> U32:
  match n:
    case 0n: hash
    case 1n+p:
      (same, x) = Slice.get(Cell(), s, i)
      digest(p, i + 1, same, hash * 31 + weight(x))

def say(s: Slice<Cell()>) -> IO(Unit):
  (same, n) = Slice.size(Cell(), s)
  IO.print(U32.show(digest(U32.to_nat(n), 0, same, 0)))

# The programs draw their indices at random, so these wrap them.
def set_Array(-T: Data, a: Array<T>, i: U32, v: T) -> Array<T>:
  Array.set(T, a, i, v)

def set_Slice(-T: Data, s: Slice<T>, i: U32, v: T) -> Slice<T>:
  (s, length) = Slice.size(T, s)
  Slice.set(T, s, i % length, v)

def set_Tile(-T: Data, t: Tile<T>, row: U32, column: U32, v: T) -> Tile<T>:
  (t, rows) = Tile.rows(T, t)
  (t, columns) = Tile.columns(T, t)
  Tile.set(T, t, row % rows, column % columns, v)

def swap_Array(-T: Data, a: Array<T>, i: U32, v: T) -> Array<T> & T:
  Array.swap(T, a, i, v)

def swap_Slice(-T: Data, s: Slice<T>, i: U32, v: T) -> Slice<T> & T:
  (s, length) = Slice.size(T, s)
  Slice.swap(T, s, i % length, v)

def swap_Tile(-T: Data, t: Tile<T>, row: U32, column: U32, v: T) -> Tile<T> & T:
  (t, rows) = Tile.rows(T, t)
  (t, columns) = Tile.columns(T, t)
  Tile.swap(T, t, row % rows, column % columns, v)

def get_Frozen(-T: Data, f: Frozen<T>, i: U32) -> T:
  Frozen.get(T, f, i)

def get_FrozenSlice(-T: Data, +f: FrozenSlice<T>, i: U32) -> T:
  FrozenSlice.get(T, f, i % FrozenSlice.size(T, f))

def apply(-A: Type, f: A -> A, x: A) -> A:
  f(x)

type Labelled<-A: Type> is Type:
  Labelled{label: String, content: A}

def InRecord(-A: Type) -> Type:
  Labelled<A>

def InRecord.put(-A: Type, k: U32, x: A) -> InRecord(A):
  Labelled{U32.show(k), x}

def InRecord.take(-A: Type, held: Labelled<A>) -> A:
  Labelled{label, x} = held
  x

def InClosure(-A: Type) -> Type:
  Unit -> A

def InClosure.put(-A: Type, k: U32, x: A) -> InClosure(A):
  unit => x

def InClosure.take(-A: Type, held: Unit -> A) -> A:
  held(Unit{})

type Side<-A: Type> is Type:
  Heads{content: A}
  Tails{number: U32, content: A}

def InChoice(-A: Type) -> Type:
  Side<A>

def InChoice.put(-A: Type, +k: U32, x: A) -> InChoice(A):
  if flag(k): Heads{x}
  else: Tails{k, x}

def InChoice.take(-A: Type, held: Side<A>) -> A:
  match held:
    case Heads{x}: x
    case Tails{number, x}: x

def InCell(-A: Type) -> Type:
  Array<A>

def InCell.put(-A: Type, k: U32, x: A) -> InCell(A):
  ALeaf{x}

def InCell.take(-A: Type, held: Array<A>) -> A:
  match held:
    case ALeaf{x}: x
    case ANode{lo, hi}: InCell.take(A, lo)

type Links<-A: Type> is Type:
  Last{content: A}
  Link{rest: Links<A>}

def lengthen(-A: Type, n: Nat, chain: Links<A>) -> Links<A>:
  match n:
    case 0n: chain
    case 1n+p: lengthen(A, p, Link{chain})

def InChain(-A: Type) -> Type:
  Links<A>

def InChain.put(-A: Type, k: U32, x: A) -> InChain(A):
  lengthen(A, U32.to_nat(k % 4), Last{x})

def InChain.take(-A: Type, held: Links<A>) -> A:
  match held:
    case Last{x}: x
    case Link{rest}: InChain.take(A, rest)
