# Reductions down columns, whose results show their bracketing. Every length up to 40 is tried, and one that is a literal.
import Base

@kernel
def bracketed(m: &Tile<U32>, rows: U32) -> U32:
  (_, cols) = shape(m)
  totals = [reduce((a, b) => 3 * a + b, m[i, j] for i in 0..rows) for j in 0..cols]
  return sum(totals[j] * (j + 1) for j in 0..cols)

@kernel
def summed(m: &Tile<U32>, rows: U32) -> U32:
  (_, cols) = shape(m)
  return sum(sum(m[i, j] for i in 0..rows) * (j + 1) for j in 0..cols)

@kernel
def main() -> List<&2, U32>:
  m = freeze([i * i + j for i in 0..75, j in 0..700])
  totals = [reduce((a, b) => 3 * a + b, m[i, j] for i in 0..75) for j in 0..700]
  results: List<&2, U32> = [totals[0], totals[699]]
  for rows in reversed(1..41):
    results = bracketed(m, rows) <> summed(m, rows) <> results
  return results
