# Handles that are dropped and never closed. Kept, they would pass the limits on memory and on descriptors.
import Base

def times(~act: Unit -> IO(Unit), n: Nat) -> IO(Unit):
  match n:
    case 0n: IO.pure(Unit, Unit{})
    case 1n+p: IO.bind(Unit, Unit, act(Unit{}), _ => times(~act, p))

def full_channel() -> IO(Unit):
  do IO<Unit>:
    c: Chan(Slice<U32>) <- Chan.new(Slice<U32>, 1)
    Bool <- Chan.send(Slice<U32>, c, Slice.new(U32, 500, 0))
    return Unit{}

def file() -> IO(Unit):
  IO.bind(File, Unit, IO.try(File, File.open("text", "r")), _ => IO.pure(Unit, Unit{}))

def socket() -> IO(Unit):
  IO.bind(Socket, Unit, IO.try(Socket, UDP.bind("127.0.0.1", 0)), _ => IO.pure(Unit, Unit{}))

def main() -> IO(Unit):
  do IO<Unit>:
    +kept: Chan(U32) <- Chan.new(U32, 1)
    Bool <- Chan.send(U32, kept, 7)
    times(~(_ => full_channel()), 5000n)
    times(~(_ => file()), 500n)
    times(~(_ => socket()), 500n)
    value: U32 <- IO.join(U32, kept)
    IO.print(U32.show(value))
#|7
