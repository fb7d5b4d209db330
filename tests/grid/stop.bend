# One iteration overflows. Nothing uses the array before the next line would be printed.
import Base

def squares(+scale: Nat) -> Array<Nat>:
  Array.tabulate(~Nat, ~Nat, ~(scale => i => Nat.mul(scale, Nat.mul(scale, U32.to_nat(i / 1000)))), scale, 10n)

def finish(xs: Array<Nat>) -> IO(Unit):
  do IO<Unit>:
    IO.print("after")
    IO.print(Nat.show(Frozen.get(Nat, Array.freeze(Nat, xs), 1)))

def main() -> IO(Unit):
  do IO<Unit>:
    IO.print("before")
    words: List<String> <- IO.args()
    finish(squares(Nat.mul(List.length(&1, String, words), 1000000000n)))
