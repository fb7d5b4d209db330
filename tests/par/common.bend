import Base

def value(+i: U32) -> U32:
  i * i + 1

def mix(seed: U32) -> U32:
  +product = seed * 2654435761
  product .^. (product >> 15n)

def count_up(n: Nat) -> U32:
  match n:
    case 0n: 0
    case 1n+p: count_up(p) + 1

# The same number, which the optimiser does not know.
def hidden(n: U32) -> U32:
  count_up(U32.to_nat(n))

def show(list: List<&2, U32>) -> String:
  match list:
    case []: ""
    case x <> rest: U32.show(x) ++ " " ++ show(rest)

def slice_list(s: Slice<U32>) -> List<&2, U32>:
  Slice.to_list(U32, s)

def array_list(a: Array<U32>) -> List<&2, U32>:
  slice_list(Slice.from_array(U32, a))

def values(n: U32) -> Slice<U32>:
  Slice.tabulate(~U32, ~Unit, ~(_ => i => value(i)), Unit{}, n)

# Writes the values from i on to the cells from j on.
def run(left: Nat, +i: U32, +j: U32, s: Slice<U32>) -> Slice<U32>:
  match left:
    case 0n: s
    case 1n+p: run(p, i + 1, j + 1, Slice.set(U32, s, j, value(i)))

def fill(first: U32, s: Slice<U32>) -> Slice<U32>:
  (s, n) = Slice.size(U32, s)
  run(U32.to_nat(n), first, 0, s)

