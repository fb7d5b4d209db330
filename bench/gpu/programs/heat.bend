# A round is a Jacobi step on a square plate of 2^size cells, whose edges stay as they are.
import Base
import ./common.bend as Common

@kernel
def work(rounds: Nat) -> U32:
  n = U32(1) << U32(Common.size()) / 2
  now = [F32(Common.noise(i * n + j) >> 22) for i in 0..n, j in 0..n]
  next = copy(now)
  for _ in 0..U32(rounds):
    parallel for i in 1..n - 1, j in 1..n - 1:
      next[i, j] = 0.25 * (now[i - 1, j] + now[i + 1, j] + now[i, j - 1] + now[i, j + 1])
    now, next = next, now
  return sum(bits(now[i, j]) * (2 * (i * n + j) + 1) for i in 0..n, j in 0..n)

def main() -> IO(Unit):
  Common.run(~(rounds => work(rounds)))
