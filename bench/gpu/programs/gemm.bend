# A round adds the product of two tensors to a third. Their cells are 0 or 1, so cuBLAS's order gives the same bits.
import Base
import ./common.bend as Common

@kernel
def work(rounds: Nat) -> U32:
  n = U32(1) << U32(Common.size())
  a = [F32(Common.noise(i * n + k) >> 31) for i in 0..n, k in 0..n]
  b = [F32(Common.noise((n + k) * n + j) >> 31) for k in 0..n, j in 0..n]
  c = fill(0.0, n, n)
  for _ in 0..U32(rounds):
    parallel for i in 0..n, j in 0..n:
      for k in 0..n:
        c[i, j] = fma(a[i, k], b[k, j], c[i, j])
  return sum(bits(c[i, j]) * (2 * (i * n + j) + 1) for i in 0..n, j in 0..n)

def main() -> IO(Unit):
  Common.run(~(rounds => work(rounds)))
