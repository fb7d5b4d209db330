# Each round sums one array, and copies the cell at that sum from another.
import Base

def rounds() -> Nat:
  100n

def repeat(left: Nat, +ys: Frozen<I64>, xs: Array<I64>) -> Array<I64>:
  match left:
    case 0n: xs
    case 1n+p:
      (xs, sum) = Array.total(~I64, ~I64.add, xs)
      +i = I64.to_u32(sum)
      repeat(p, ys, xs[i] <- Frozen.get(I64, ys, i))

def squares(scale: I64) -> Array<I64>:
  Array.tabulate(~I64, ~I64, ~(scale => i => U32.to_i64(i * i + 1) * scale), scale, 12n)

def main() -> I64:
  xs = repeat(rounds(), Array.freeze(I64, squares(-5000000002i64)), squares(3i64))
  Pair.snd(Array<I64>, I64, Array.total(~I64, ~I64.add, xs))
