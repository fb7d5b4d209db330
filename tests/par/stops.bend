# Its argument chooses a fail-stop, which the passes must keep though the array that it was about is never made.
import Base

def total(s: Slice<U32>) -> U32:
  (_, sum) = Slice.total(~U32, ~U32.add, s)
  sum

def indices(n: U32) -> Slice<U32>:
  Slice.tabulate(~U32, ~Unit, ~(_ => i => i), Unit{}, n)

def array_total(a: Array<U32>) -> U32:
  total(Slice.from_array(U32, a))

def halve(+d: Nat, +i: U32, a: Array<U32>) -> Array<U32>:
  match d:
    case 0n: a[0] <- i
    case 1n+p:
      (lo, hi) = Array.halves(U32, a)
      l r = halve(p, 2 * i, lo) halve(p, 2 * i + 1, hi)
      Array.node(U32, l, r)

def cut(+d: Nat, s: Slice<U32>) -> Slice<U32>:
  match d:
    case 0n: s[0] <- 1
    case 1n+p:
      (lo, hi) = Slice.split_at(U32, s, 1 << p)
      l r = cut(p, lo) cut(p, hi)
      Slice.join(U32, l, r)

def overflowing(n: U32) -> U32:
  big = Slice.tabulate(~Nat, ~Unit, ~(_ => i => Nat.pow(2n, U32.to_nat(i))), Unit{}, n)
  (_, count) = Slice.reduce(~Nat, ~U32, ~Unit, ~(_ => _ => _ => 1), ~U32.add, Unit{}, big)
  count

def stop(+n: U32) -> U32:
  match n:
    case 0: total(indices(n))  # a reduction needs at least one cell
    case 1: total(Slice.tabulate(~U32, ~U32, ~(n => i => Run.index(i, n)), n, 2))  # index 1 is outside an extent of 1
    case 2: array_total(Array.tabulate(~U32, ~Unit, ~(_ => i => i), Unit{}, U32.to_nat(n + 30)))  # 31
    case 3: array_total(Slice.to_array(U32, indices(n)))  # power of two
    case 4: array_total(halve(5n, 0, Array.new(U32, U32.to_nat(n), 0)))  # stops.bend:18
    case 5: total(cut(3n, Slice.new(U32, n, 0)))  # stops.bend:26
    case 6: overflowing(n * 10)  # Nat
    case _: 0

def number(words: List<String>) -> U32:
  match words:
    case _ <> word <> _: Maybe.default(&2, U32, U32.read(word), 0)
    case _: 0

def main() -> IO(Unit):
  do IO<Unit>:
    words: List<String> <- IO.args()
    IO.print(U32.show(stop(number(words))))
