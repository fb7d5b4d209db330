# A comment at the end of a line gives a part of each thing that `bend loops` says of it.
import Base

def sum(n: Nat, +i: U32, +s: Frozen<F32>, total: F32) -> F32:  # not vectorised: it carries a float
  match n:
    case 0n: total
    case 1n+p: sum(p, i + 1, s, total + Frozen.get(F32, s, i))

def search(n: Nat, +i: U32, +s: Frozen<F32>) -> U32:  # not vectorised: when it ends depends on what it computes
  match n:
    case 0n: i
    case 1n+p:
      if Frozen.get(F32, s, i) > 0.5: i
      else: search(p, i + 1, s)

def smear(n: Nat, +i: U32, a: Array<F32>) -> Array<F32>:  # not vectorised: an iteration may touch a cell
  match n:
    case 0n: a
    case 1n+p:
      (a, x) = Array.get(F32, a, i)
      smear(p, i + 1, Array.set(F32, a, i + 1, x * 0.5))

def fill(+d: Nat, +i: U32, a: Array<F32>) -> Array<F32>:  # became a parallel loop; runs in parallel; `F32.mod` has no
  match d:
    case 0n: Array.set(F32, a, 0, F32.mod(U32.to_f32(i), 0.75))
    case 1n+p:
      (lo, hi) = Array.halves(F32, a)
      l r = fill(p, 2 * i, lo) fill(p, 2 * i + 1, hi)
      Array.node(F32, l, r)

def squares(count: U32) -> U32:
  cells = Slice.tabulate(~U32, ~Unit, ~(_ => i => i * i), Unit{}, count)  # fused into the loop at tests/loops/report.bend:33:
  (_, total) = Slice.total(~U32, ~U32.xor, cells)  # runs in parallel; : vectorised
  total

def main() -> F32 & U32:
  +s = Array.freeze(F32, smear(999n, 0, fill(16n, 0, Array.new(F32, 16n, 0.0))))
  (sum(5000n, 0, s, 0.0), squares(search(5000n, 0, s) + 1))
