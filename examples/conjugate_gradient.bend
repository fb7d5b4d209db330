# Solves a screened Poisson equation, periodic along its first axis. It prints the same bits on any number of ranks.
#
#   mpirun -n 4 bend run examples/conjugate_gradient.bend
import Base

# The matrix, applied to the rows that `u` has neighbours for. Past either side the solution is zero.
@kernel
def apply(u: &Tile<F64>, out: Tile<F64>) -> Tile<F64>:
  (rows, columns) = shape(out)
  parallel for i in 0..rows, j in 0..columns:
    left, right = u[i + 1, j - 1] if j > 0 else 0, u[i + 1, j + 1] if j + 1 < columns else 0
    out[i, j] = 4.5 * u[i + 1, j] - u[i, j] - u[i + 2, j] - left - right
  return out

@kernel
def dot(a: Spread<F64, 2n>, b: Spread<F64, 2n>) -> IO(F64):
  return sum(Spread.zip((x, y) => x * y, a, b))

# a + scale * b
@kernel
def plus(a: Spread<F64, 2n>, scale: F64, b: Spread<F64, 2n>) -> Spread<F64, 2n>:
  return Spread.zip((x, y) => x + scale * y, a, b)

@kernel
def main() -> IO(Unit):
  r <- Spread.new((from, to) => [F64((3 * i + j) % 7) / 7 for i in from..to, j in 0..45], 5)
  u = Spread.map(_ => F64(0), r)
  p, q, k = r, u, 0
  error <- dot(r, r)
  while error > 1e-20:
    if k % 16 == 0: IO.print(f"step {k:2d}: residual {sqrt(error)}")
    q <- Spread.step(apply, p, q, 1, Periodic{})
    curvature <- dot(p, q)
    alpha, before = error / curvature, error
    u, r, k = plus(u, alpha, p), plus(r, -alpha, q), k + 1
    error <- dot(r, r)
    p = plus(r, error / before, p)
  solution <- Spread.gather(u)
  IO.print(f"after {k} steps the centre is at {solution[2, 22]}")

#|step  0: residual 7.708992893275452
#|step 16: residual 0.0017233965043452388
#|step 32: residual 1.833781325520581e-7
#|after 45 steps the centre is at 0.7658114521091548
