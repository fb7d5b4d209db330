# Needs far more than the first heap: in small objects that many threads make at once, in one list, and in one block.
import Base

def count_up(n: Nat, +i: U32, rest: List<U32>) -> List<U32>:
  match n:
    case 0n: rest
    case 1n+p: count_up(p, i + 1, i <> rest)

def forest(+depth: Nat) -> List<List<U32>>:
  match depth:
    case 0n: [count_up(2000n, 0, [])]
    case 1n+p:
      l r = forest(p) forest(p)
      List.append(&1, List<U32>, l, r)

def total(xs: List<U32>, sum: U32) -> U32:
  match xs:
    case []: sum
    case h <> t: total(t, sum + h)

def totals(lists: List<List<U32>>, sum: U32) -> U32:
  match lists:
    case []: sum
    case h <> t: totals(t, total(h, sum))

def main() -> U32 & U32 & U32:
  lists = forest(9n)
  long = count_up(1000000n, 0, [])
  (block, last) = Slice.get(U32, Slice.new(U32, 20000000, 5), 19999999)
  (totals(lists, 0), total(long, 0), last)
