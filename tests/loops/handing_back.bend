# A def named `same.*` gives each of its arrays back as it came. Those named `other.*` only look as if they did.
import Base

def same.number(n: Nat, +i: U32, +by: U32, a: Slice<U32>) -> Slice<U32>:
  match n:
    case 0n: a
    case 1n+p: same.number(p, i + 1, by, Slice.set(U32, a, i, by + i))

def same.tree(+depth: Nat, +by: U32, a: Slice<U32>) -> Slice<U32>:
  (a, +size) = Slice.size(U32, a)
  match depth:
    case 0n: same.number(U32.to_nat(size), 0, by, a)
    case 1n+p:
      (x, y) = Slice.split_at(U32, a, size / 2)
      x y = same.tree(p, by, x) same.tree(p, by + 10, y)
      Slice.join(U32, x, y)

def same.crossed(n: Nat, +i: U32, a: Slice<U32>, b: Slice<U32>) -> Slice<U32> & Slice<U32>:
  match n:
    case 0n: (b, a)
    case 1n+p: same.crossed(p, i + 1, Slice.set(U32, a, i, 1), Slice.set(U32, b, i, 2))

def other.turns(n: Nat, +i: U32, a: Slice<U32>, b: Slice<U32>) -> Slice<U32> & Slice<U32>:
  match n:
    case 0n: (a, b)
    case 1n+p: other.turns(p, i + 1, b, Slice.set(U32, a, i, 7))

def other.mirror(+depth: Nat, a: Slice<U32>) -> Slice<U32>:
  (a, +size) = Slice.size(U32, a)
  match depth:
    case 0n: a
    case 1n+p:
      (x, y) = Slice.split_at(U32, a, size / 2)
      x y = other.mirror(p, x) other.mirror(p, y)
      Slice.join(U32, y, x)

def other.front(n: Nat, a: Slice<U32>) -> Slice<U32>:
  (a, +size) = Slice.size(U32, a)
  match n:
    case 0n: a
    case 1n+p:
      (x, _) = Slice.split_at(U32, a, size - 1)
      other.front(p, x)

def both(pair: Slice<U32> & Slice<U32>) -> Slice<U32>:
  (a, b) = pair
  Slice.join(U32, a, b)

def run(which: U32, +n: Nat, a: Slice<U32>) -> Slice<U32>:
  match which:
    case 0: same.tree(n, 0, a)
    case 1: both(same.crossed(n, 0, a, Slice.new(U32, 2, 9)))
    case 2: both(other.turns(n, 0, a, Slice.new(U32, 2, 9)))
    case 3: other.mirror(n, same.number(4n, 0, 0, a))
    case _: other.front(n, a)

# An array in a list is in a box, which a split takes it out of.
def run_all(arrays: List<&1, Slice<U32>>, +which: U32, +n: Nat) -> List<+List<U32>>:
  match arrays:
    case []: []
    case a <> rest: Slice.to_list(U32, run(which, n, a)) <> run_all(rest, which + 1, n)

def blanks(n: Nat) -> List<&1, Slice<U32>>:
  match n:
    case 0n: []
    case 1n+p: Slice.new(U32, 4, 0) <> blanks(p)

def main() -> List<List<+List<U32>>>:
  List.map(~Nat, ~List<+List<U32>>, ~(n => run_all(blanks(5n), 0, n)), [1n, 2n])
