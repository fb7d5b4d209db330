# Steps a cube of heat, whose side and number of steps are its arguments. It prints the milliseconds that they took, and
# the sum of the cells' bits. With a third argument, it first saves the cube there and loads it again.
import Base

@kernel
def step(old: &Tensor<F32, 3n>, new: Tensor<F32, 3n>) -> Tensor<F32, 3n>:
  (planes, rows, columns) = shape(new)
  parallel for i in 0..planes, j in 1..rows - 1:
    for k in 1..columns - 1:
      near = old[i, j, k] + old[i + 2, j, k] + old[i + 1, j - 1, k] + old[i + 1, j + 1, k]
      new[i, j, k] = 0.4 * old[i + 1, j, k] + 0.1 * (near + old[i + 1, j, k - 1] + old[i + 1, j, k + 1])
  return new

@kernel
def run(side: U32, steps: U32, paths: List<String>) -> IO(Unit):
  now <- Spread.new((from, to) => [F32((7 * i + 13 * j + 29 * k) % 97) for i in from..to, j in 0..side, k in 0..side], side)
  for path in paths:
    IO.try(Spread.write(path, now))
    now <- IO.try(Spread.read(path))
  next = Spread.map(x => x, now)
  # A reduction waits for every rank.
  _ <- max(next)
  start <- IO.now()
  for _ in 0..steps:
    next <- Spread.step(step, now, next, 1, Fixed{})
    now, next = next, now
  end <- IO.now()
  digest <- sum(Spread.map(x => bits(x), now))
  IO.print(f"{end - start} {digest}")

@kernel
def main() -> IO(Unit):
  arguments <- IO.args()
  match arguments:
    case _ <> side <> steps <> paths: run(Maybe.default(U32.read(side), 0), Maybe.default(U32.read(steps), 0), paths)
    case _: IO.die(2, "usage: heat SIDE STEPS [CHECKPOINT.npy]")
