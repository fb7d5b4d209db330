# The host makes a long string in each round, and the device frees it.
import Base

def rounds(n: Nat, +total: Nat) -> IO(Nat):
  match n:
    case 0n: IO.pure(Nat, total)
    case 1n+p:
      do IO<Nat>:
        text: String <- IO.try(String, IO.get_env("TEXT"))
        rounds(p, total + String.length(text))

def main() -> IO(Unit):
  IO.bind(Nat, Unit, rounds(200n, 0n), total => IO.print(Nat.show(total)))
