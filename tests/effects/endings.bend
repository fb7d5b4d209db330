# The variable ENDING chooses one way for a program to end.
import Base

def Dice.roll(sides: U32) -> IO(U32):
  import "./dice.c"

def forever(c: Chan(U32)) -> IO(Unit):
  IO.bind(Maybe<&1, U32>, Unit, Chan.recv(U32, c), _ => IO.print("woken"))

def join_twice(+c: Chan(Unit)) -> IO(Unit):
  IO.bind(Unit, Unit, IO.join(Unit, c), _ => IO.join(Unit, c))

def beside_a_sleeper(act: IO(Unit)) -> IO(Unit):
  do IO<Unit>:
    IO.spawn(Unit, act)
    IO.sleep(4294967295)

def discard(-A: Type, act: IO(A)) -> IO(Unit):
  IO.bind(A, Unit, act, _ => IO.print("after"))

def chatter(n: Nat) -> IO(Unit):
  match n:
    case 0n: IO.pure(Unit, Unit{})
    case 1n+p: IO.bind(Unit, Unit, IO.print("a line"), _ => chatter(p))

def end(how: String) -> IO(Unit):
  match how:
    case "streams": discard(Unit, IO.print_err("error"))
    case "die": beside_a_sleeper(IO.die(Unit, 259, "died"))
    case "die 256": beside_a_sleeper(IO.die(Unit, 256, "died"))
    case "die 0": beside_a_sleeper(IO.die(Unit, 0, "died"))
    case "exit": beside_a_sleeper(discard(Unit, IO.exit(263)))
    case "exit 512": discard(Unit, IO.exit(512))
    case "try": discard(File, IO.try(File, File.open("absent", "r")))
    case "join": IO.bind(Chan(Unit), Unit, IO.fork(Unit, IO.pure(Unit, Unit{})), c => join_twice(c))
    case "receiver": IO.bind(Chan(U32), Unit, Chan.new(U32, 0), c => IO.spawn(Unit, forever(c)))
    case "sender": IO.bind(Chan(U32), Unit, Chan.new(U32, 0), c => discard(Bool, Chan.send(U32, c, 1)))
    case "window": discard(Window, IO.try(Window, Window.open("title", 1, 1)))
    case "audio": discard(Audio, IO.try(Audio, Audio.open(8000)))
    case "foreign": discard(U32, Dice.roll(6))
    case _: chatter(1000000000n)

def main() -> IO(Unit):
  do IO<Unit>:
    IO.print("before")
    how: String <- IO.try(String, IO.get_env("ENDING"))
    end(how)
