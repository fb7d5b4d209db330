# Solves Poisson's equation on a square by conjugate gradients, for a unit source and edges at zero.
import Base

@kernel
def laplacian(u: &Tile<F64>) -> Tile<F64>:
  return [0 if min(i, j) == 0 || max(i, j) == len(u) - 1 else
    4 * u[i, j] - u[i - 1, j] - u[i + 1, j] - u[i, j - 1] - u[i, j + 1] for i in 0..len(u), j in 0..len(u)]

@kernel
def main() -> IO(Unit):
  u, r = fill(F64(0), 33, 33), fill(F64(0), 33, 33)
  r[1..32, 1..32] = 1 / 1024
  p, error, k = copy(r), sum(r * r), 0
  while error > 1e-16:
    if k % 32 == 0: IO.print(f"step {k:2d}: residual {sqrt(error):.3e}")
    q = laplacian(p)
    alpha, before = error / sum(p * q), error
    u, r = u + alpha * p, r - alpha * q
    error, k = sum(r * r), k + 1
    p = r + error / before * p
  IO.print(f"after {k} steps the centre is at {u[16, 16]:.6f}")

#|step  0: residual 3.027e-02
#|step 32: residual 1.914e-04
#|after 52 steps the centre is at 0.073615
