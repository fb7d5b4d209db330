# Pairs, contradictions and equations.

def Pair.fst(-A: Type, -B: Type, p: A & B) -> A:
  (x, _) = p
  x

def Pair.snd(-A: Type, -B: Type, p: A & B) -> B:
  (_, y) = p
  y

# Anything follows from a contradiction.
def Empty.absurd(-A: Type, e: Empty) -> A:
  match e:

# A function maps equal arguments to equal results.
def Equal.cong(-A: Type, -B: Type, -f: A -> B, -a: A, -b: A, e: {a == b : A}) -> {f(a) == f(b) : B}:
  %e : {f(a) == f(_) : B};
  {==}

def Equal.sym(-A: Type, -a: A, -b: A, e: {a == b : A}) -> {b == a : A}:
  %e : {_ == a : A};
  {==}

def Equal.trans(-A: Type, -a: A, -b: A, -c: A, ab: {a == b : A}, bc: {b == c : A}) -> {a == c : A}:
  %bc : {a == _ : A};
  ab
