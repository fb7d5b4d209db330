# The test allows far less memory than all the rounds allocate.
import Base

def rounds(n: Nat, +total: U32) -> IO(U32):
  match n:
    case 0n: IO.pure(U32, total)
    case 1n+p:
      do IO<U32>:
        IO.write("")
        c: Chan(String) <- IO.fork(String, IO.pure(String, "abc"))
        text: String <- IO.join(String, c)
        Result<&1, &1, U32 & String, String> <- IO.get_env(text)
        rounds(p, U32.inc(total))

def main() -> IO(Unit):
  IO.bind(U32, Unit, rounds(100000n, 0), total => IO.print(U32.show(total)))
#|100000
