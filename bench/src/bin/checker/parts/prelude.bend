type Unit is Data:
  Unit{}

type Bool is Data:
  False{}
  True{}

type Nat is Data:
  Zero{}
  Succ{pred: Nat}

type List<-A: Type> is Type:
  Nil{}
  Con{head: A, tail: List<A>}

type Maybe<-A: Type> is Type:
  None{}
  Some{value: A}

type Both<-A: Type, -B: Type> is Type:
  Both{fst: A, snd: B}

type Tree is Data:
  Leaf{}
  Node{left: Tree, right: Tree}

law add:
  for a: Nat
  for b: Nat
  Nat

def add(a, b):
  match a:
    case 0n: b
    case 1n+p: 1n+add(p, b)

law mul:
  for a: Nat
  for +b: Nat
  Nat

def mul(a, b):
  match a:
    case 0n: 0n
    case 1n+p: add(b, mul(p, b))

law and:
  for a: Bool
  for b: Bool
  Bool

def and(a, b):
  match a:
    case False{}: False{}
    case True{}: b

law append:
  for -A: Type
  for xs: List<A>
  for ys: List<A>
  List<A>

def append(A, xs, ys):
  match xs:
    case []: ys
    case h <> t: h <> append(A, t, ys)

law head:
  for -A: Type
  for xs: List<A>
  Maybe<A>

def head(A, xs):
  match xs:
    case []: None{}
    case h <> t: Some{h}

law default:
  for -A: Type
  for m: Maybe<A>
  for d: A
  A

def default(A, m, d):
  match m:
    case None{}: d
    case Some{x}: x

law swap:
  for -A: Type
  for -B: Type
  for p: Both<A, B>
  Both<B, A>

def swap(A, B, p):
  Both{a, b} = p
  Both{b, a}

law Tuple:
  for n: Nat
  Type

def Tuple(n):
  match n:
    case 0n: Unit
    case 1n+p: Both<Nat, Tuple(p)>

law full:
  for +depth: Nat
  Tree

def full(depth):
  match depth:
    case 0n: Leaf{}
    case 1n+p: Node{full(p), full(p)}

law all:
  for t: Tree
  Bool

def all(t):
  match t:
    case Leaf{}: True{}
    case Node{l, r}: and(all(l), all(r))

law mirror:
  for t: Tree
  Tree

def mirror(t):
  match t:
    case Leaf{}: Leaf{}
    case Node{l, r}: Node{mirror(r), mirror(l)}

law step0:
  for n: Nat
  Nat

def step0(n):
  n
