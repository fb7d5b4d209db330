# Each iteration reads a cell of the row that the loop writes, and one of them changes it.
import Base

@kernel
def relaxed(n: U32) -> U32:
  d = [i * 77 ^ j * j for i in 0..n, j in 0..n]
  for k in 0..n:
    row = copy(d[k])
    parallel for i in 0..n:
      for j in 0..n:
        d[i, j] = d[i, j] * 1001 + d[i, k] + row[j]
  return sum(d[i, j] * (i + 2 * j + 1) for i in 0..n, j in 0..n)

def main() -> List<&2, U32>:
  [relaxed(1), relaxed(4), relaxed(5), relaxed(83)]
