# Does the job that its first argument names. Most end badly, and on the last rank alone.
import Base

@kernel
def ahead(old: &Slice<U32>, new: Slice<U32>) -> Slice<U32>:
  new[0] = old[2 + U32(old[1] == 999998)]
  return new

# The first rank stays in the interior of its slab for ever.
@kernel
def endless(row: U32, old: &Tile<U32>, new: Tile<U32>) -> Tile<U32>:
  while row == 2 && new[0, 0] != 1: new[0, 0] = new[0, 0] * 3 + 2 * old[0, 0]
  return new

@kernel
def kill_self() -> IO(Unit):
  IO.sleep(300)
  _ <- Process.run("sh", ["-c", "kill -9 $PPID"], "", 100, 60000)

@kernel
def job(name: String, rank: U32, size: U32) -> IO(Unit):
  is_last = rank + 1 == size
  IO.print("started")
  spread <- Spread.new((from, to) => [i for i in from..to], 1000000)
  if name == "halo":
    spread <- Spread.step(ahead, spread, spread, 1, Fixed{})
  elif name == "late" && rank == 0:
    IO.sleep(600000)
  elif name == "late":
    spread <- Spread.step(ahead, Spread.map(x => x + 250000, spread), spread, 1, Fixed{})
  elif name == "stuck":
    wide <- Spread.new((from, to) => fill(0, to - from, 500000), 8)
    wide <- Spread.step_at(endless, wide, wide, 1, Fixed{})
    IO.die(7, "one has stepped")
  elif name == "huge":
    huge <- Spread.new((from, to) => fill(0, to - from, 500000), 20000)
    IO.print(show(huge))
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
    _: Slice<U32> <- Ranks.receive((rank + 1) % size)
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
  for name in List.tail(arguments): job(name, rank, size)
