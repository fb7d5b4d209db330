# The comment on a line is a case, which the program's argument picks, and the words with which that stops there.
import Base

def after(done: Unit, n: U32) -> U32:
  match done:
    case Unit{}: n

def below(+i: U32, limit: U32) -> U32:
  if U32.is_lt(i, limit):
    i
  else:
    after(Run.stop("too {0} far\n#\"%s"), i)  # 0: too {0} far\n#"%s

def sum(limit: U32) -> U32:
  Range.reduce(~U32, ~U32, ~(most => i => below(i, most)), ~U32.add, limit, 0, 100, 0)

def least(count: U32) -> U32:
  FrozenSlice.total(~U32, ~U32.min, Slice.freeze(U32, Slice.new(U32, count, 1)))  # 7: a reduction needs at least one cell

def also_least(count: U32) -> U32:
  FrozenSlice.total(~U32, ~U32.min, Slice.freeze(U32, Slice.new(U32, count, 2)))  # 8: a reduction needs at least one cell

def traced(+zero: U32) -> U32:
  done = Run.trace("zero is " ++ U32.show(zero))
  after(done, sum(zero + 100))

# `zero` is not known until the program runs.
def stop(number: Nat, +zero: U32) -> U32:
  match number:
    case 0n: sum(zero + 99)
    case 1n: after(Run.stop("\u{e9}tage " ++ U32.show(zero)), 0)  # 1: étage 0
    case 2n: Run.index(zero + 4, 4)  # 2: index 4 is outside an extent of 4
    case 3n: Run.band(zero + 1, 2, 5)  # 3: index 1 is outside the band 2..5 that this iteration owns
    case 4n: Run.band(zero + 5, 2, 5)  # 4: index 5 is outside the band 2..5 that this iteration owns
    case 5n: Run.same(3, zero)  # 5: the shapes differ: an extent of 3 meets one of 0
    case 6n: U32.div(7, Run.divisor(U32, zero, U32.is_zero(zero)))  # 6: an integer is divided by zero
    case 7n: least(zero)
    case 8n: also_least(zero)
    case _: traced(Run.same(Run.band(zero, 0, 1), Run.index(zero, Run.divisor(U32, 1, False{})))) + zero

def main() -> IO(Unit):
  do IO<Unit>:
    arguments : List<String> <- IO.args()
    match arguments:
      case [_, +word]:
        IO.print(U32.show(stop(Maybe.default(&2, Nat, Nat.read(word), 99n), U32.from_nat(String.length(word)) / 9)))
      case _: IO.print("which?")
