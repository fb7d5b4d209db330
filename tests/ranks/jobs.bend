# Does the job that its first argument names. Most end badly, and on the last rank alone.
import Base

@kernel
def ahead(old: &Slice<U32>, new: Slice<U32>) -> Slice<U32>:
  new[0] = old[2 + U32(old[1] == 999998)]
  return new

@kernel
def kill_self() -> IO(Unit):
  IO.sleep(300)
  _ <- Process.run("sh", ["-c", "kill -9 $PPID"], "", 100, 60000)

@kernel
def job(name: String, is_last: Bool) -> IO(Unit):
  IO.print("started")
  spread <- Spread.new((from, to) => [i for i in from..to], 1000000)
  if name == "halo":
    spread <- Spread.step(ahead, spread, spread, 1, Fixed{})
  elif name == "threads":
    threads <- IO.thread_count()
    IO.print(show(threads))
  elif name == "absent" || name == "restart" || name == "large":
    spread <- IO.try(Spread.read(name ++ ".npy"))
    IO.try(Spread.write("/dev/null", spread))
  elif name == "save":
    IO.try(Spread.write("restart.npy", Spread.map(x => x % 3, spread)))
    if is_last: kill_self()
    IO.try(Spread.write("restart.npy", spread))
  elif name == "mistyped":
    Ranks.send(0, fill(0.5, 2, 2))
    _: Slice<U32> <- Ranks.receive(0)
  elif name == "circle":
    _: Slice<U32> <- Ranks.receive(U32(!is_last))
  elif name == "astray" && is_last:
    _ <- Spread.gather(spread)
  elif name == "early" && is_last:
    IO.exit(0)
  elif name == "busy":
    assert !is_last
    IO.sleep(600000)
  total <- sum(spread)
  IO.print(show(total))

@kernel
def main() -> IO(Unit):
  arguments <- IO.args()
  rank <- Ranks.rank()
  size <- Ranks.size()
  for name in List.tail(arguments): job(name, rank + 1 == size)
