# A loop in a state monad.
import Base

def State(A: Type) -> Type:
  U32 -> A & U32

def State.pure(-A: Type, x: A) -> State(A):
  s => (x, s)

def State.bind(-A: Type, -B: Type, m: State(A), f: A -> State(B)) -> State(B):
  s =>
    (x, next) = m(s)
    f(x)(next)

def add(amount: U32) -> State(Unit):
  s => (Unit{}, s + amount)

def count(left: Nat) -> State(Unit):
  match left:
    case 0n: State.pure(Unit, Unit{})
    case 1n+p:
      do State<Unit>:
        add(1)
        add(2)
        count(p)

def main() -> U32:
  (_, total) = count(1024n)(0)
  total

#|3072
