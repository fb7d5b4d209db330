# Iterations that run side by side although each has a loop or a branch of its own. The arguments are the sizes to try.
import Base

@kernel
def sample(i: U32) -> F32:
  return F32(i * 2654435761 >> 20) / 4096

# It has two ways out, a branch, and counters of its own and of all.
@kernel
def orbit(seed: F32, most: U32) -> U32:
  x, odd, k = seed, U8(U32(seed * 9)), 0
  while k < most:
    if x > 0.93:
      return k * 1000 + U32(odd)
    x = 3.9 * x * (1 - x) if x < 0.7 else x * x - 0.01
    odd += 3
    k += 1
  return U32(x * 1000000)

@kernel
def roots(n: U32) -> Slice<F64>:
  out = fill(0.0f64, n)
  for i in 0..n:
    square = F64(sample(i)) * 1e6 + 1
    x = square
    while x * x - square > 1e-3:
      x = (x + square / x) / 2
    out[i] = x
  return out

@kernel
def filtered(n: U32, m: U32) -> F32:
  rows, totals = [sample(i * m + j) for i in 0..n, j in 0..m], fill(0.0, n)
  parallel for i in 0..n:
    for j in 1..m:
      rows[i, j] += 0.75 * rows[i, j - 1]
    for j in reversed(0..m):
      totals[i] = totals[i] * 0.5 + rows[i, j]
  digest = 0.0
  for total in totals:
    digest = digest * 0.5 + total
  return digest

@kernel
def blurred(n: U32) -> U32:
  image = [i * 77 ^ j * j for i in 0..9, j in 0..n]
  blur = [sum((a * b + 1) * image[clamp(i, I32(a) - 2, 9), clamp(j, I32(b) - 2, n)] for a in 0..5, b in 0..5)
    for i in 0..9, j in 0..n]
  return sum(blur[i, j] * (i + j) for i in 0..9, j in 0..n)

@kernel
def branching(n: U32) -> U32:
  u, kinds = [sample(i) for i in 0..n + 2], [U8(i * i % 5) for i in 0..n]
  out = [0.1 * x if x < 0.5 else x * x for x in u]
  parallel for i in 0..n:
    if kinds[i] == 1:
      out[i] = u[i + 1] - u[i]
    elif u[i] > 0.25:
      out[i] += u[i + 2]
  return sum(F32.bits(out[i]) * (i + 1) for i in 0..n + 2)

@kernel
def main() -> IO(Unit):
  words <- IO.args()
  for word in List.drop(words, 1n):
    n = Maybe.default(U32.read(word), 0)
    orbits = sum(orbit(sample(i), n % 50) * (i + 1) for i in 0..n)
    for i in 0..n:
      orbits = orbits * 3 + orbit(sample(i + 1), 40)
    IO.print(f"{orbits} {sum(U64(x * 1e9) for x in roots(n))} {F32.bits(filtered(n, 70))} {blurred(n)} {branching(n)}")
