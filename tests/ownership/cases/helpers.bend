# A def that joins its parameters leaves the proof to its callers. Halves travel through pairs, records and `Maybe`.
import Base

type Job is Type:
  Job{name: String, cells: Array<U32>}

type Plan is Type:
  Plan{first: Job, second: Maybe<&1, Job>}

def add_rows(n: Nat, +i: U32, lo: Array<U32>, hi: Array<U32>) -> Array<U32>:
  match n:
    case 0n: Array.node(U32, lo, hi)
    case 1n+p:
      (same, x) = Array.get(U32, hi, i)
      add_rows(p, i + 1, lo[i] <- x + 1, same)

def glue(pair: Array<U32> & Array<U32>) -> Array<U32>:
  (lo, hi) = pair
  add_rows(2n, 0, lo, hi)

def finish(p: Plan) -> Array<U32>:
  match p:
    case Plan{Job{_, only}, None{}}: only
    case Plan{Job{_, lo}, Some{Job{_, hi}}}: ANode{lo, hi}

def quarters(a: Array<U32>) -> (Array<U32> & Array<U32>) & (Array<U32> & Array<U32>):
  (lo, hi) = Array.halves(U32, a)
  (Array.halves(U32, lo), Array.halves(U32, hi))

@in_place
def by_quarters(a: Array<U32>) -> Array<U32>:
  (front, back) = quarters(a)
  l r = glue(front) glue(back)
  Array.node(U32, l, r)

def cut(a: Array<U32>) -> Plan:
  (lo, hi) = Array.halves(U32, a)
  Plan{Job{"lower", lo}, Some{Job{U32.show(2), hi}}}

def main() -> Array<U32>:
  finish(cut(by_quarters([1 : U32 ^ 3n])))

#= cells_copied: 0
#|[2, 2, 1, 1, 2, 2, 1, 1]
