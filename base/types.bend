# The datatypes, and the types that are defined by computation.

type Empty is Data:

type Unit is Data:
  Unit{}

type Bool is Data:
  False{}
  True{}

# The outcome of a comparison.
type Cmp is Data:
  LT{}
  EQ{}
  GT{}

type Either<a, b, -A: Kind(a), -B: Kind(b)> is Kind(a <&> b):
  Inl{value: A}
  Inr{value: B}

# A pair whose second type may depend on its first value.
type Sigma<a, b, -A: Kind(a), -B: @-x: A -> Kind(b)> is Kind(a <&> b):
  Tuple{fst: A, snd: B(fst)}

# Written `A & B`. It is never Data; the reusable pair is `Sigma<&2, &2, A, _ => B>`.
def Pair(-A: Type, -B: Type) -> Type:
  Sigma<&1, &1, A, _ => B>

# Written `&x: A -> B`.
def Exists(-A: Type, -B: @-x: A -> Type) -> Type:
  Sigma<&1, &1, A, B>

# Written `A | B`.
def Or(-A: Type, -B: Type) -> Type:
  Either<&1, &1, A, B>

# Unbounded in the checker. At run time, a machine integer up to 2^48-1.
type Nat is Data:
  Zero{}
  Succ{pred: Nat}

type Maybe<a, -A: Kind(a)> is Kind(a):
  None{}
  Some{value: A}

type Result<a, b, -E: Kind(a), -A: Kind(b)> is Kind(a <&> b):
  Fail{error: E}
  Done{value: A}

type List<a, -A: Kind(a)> is Kind(a):
  Nil{}
  Con{head: A, tail: List<a, A>}

type Word.Nil is Data:
  WNil{}

type Word.Con<-p: Nat> is Data:
  WCon{head: Bool, tail: Word(p)}

# Exactly n bits, least significant first.
def Word(n: Nat) -> Data:
  match n:
    case 0n: Word.Nil
    case 1n+p: Word.Con<p>

type U32 is Data:
  U32{data: Word(32n)}

# IEEE 754 binary32.
type F32 is Data:
  F32{data: Word(32n)}

type Char is Data:
  Chr{code: U32}

type String is Data:
  SNil{}
  SCon{head: Char, tail: String}

# A tree of cells in the checker. At run time, one block of 2^d cells that is updated in place.
type Array<-T: Type> is Type:
  ALeaf{value: T}
  ANode{xs: Array<T>, ys: Array<T>}

# A finite map from strings: a crit-bit tree, whose shape depends only on its keys.
type Map<a, -V: Kind(a)> is Kind(a):
  MTip{}
  MLeaf{key: String, val: V}
  MNode{pos: Nat, lo: Map<a, V>, hi: Map<a, V>}

def Set() -> Data:
  Map<&2, Unit>

# How an action ends.
type IO.OP<-R: Type> is Type:
  Emit{value: R}
  Halt{code: U32, message: String}

# An action that gives an A to its continuation.
def IO(-A: Type) -> Type:
  @-R: Type -> @k: (A -> IO.OP<R>) -> IO.OP<R>
