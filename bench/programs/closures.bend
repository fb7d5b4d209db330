# Builds pipelines out of closures that a hash chooses, and runs each once. Steps pass their results to continuations.
import Base

# The number of pipelines in each of 64 batches. A pipeline has 256 steps.
def size() -> U32:
  1500

def Step() -> Type:
  U32 -> (U32 -> U32) -> U32

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def step(+seed: U32) -> Step():
  match seed >> 30n:
    case 0: x => next => next(x + seed)
    case 1: x => next => next(x * (seed .|. 1))
    case 2: x => next => next(x .^. seed)
    case _: x => next => next(x) + seed

def then(first: Step(), second: Step()) -> Step():
  x => next => first(x, y => second(y, next))

def pipeline(+depth: Nat, +i: U32) -> Step():
  match depth:
    case 0n: step(noise(i))
    case 1n+p: then(pipeline(p, 2 * i), pipeline(p, 2 * i + 1))

def batch(left: Nat, +i: U32, value: U32) -> U32:
  match left:
    case 0n: value
    case 1n+p:
      run = pipeline(8n, i)
      batch(p, i + 1, run(value, x => x))

def batches(+depth: Nat, +i: U32) -> U32:
  match depth:
    case 0n: batch(U32.to_nat(size()), i * size(), i)
    case 1n+p:
      x y = batches(p, 2 * i) batches(p, 2 * i + 1)
      x + y

def main() -> IO(Unit):
  IO.print(U32.show(batches(6n, 0)))

#: tiny 1
#: larger 15000
#|995631998
