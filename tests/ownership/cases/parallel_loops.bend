# One loop of each kind.
import Base

@kernel
def main() -> U32:
  source, out, bins, last, count = [i * i for i in 0..8], fill(0, 8), fill(0, 2), fill(0, 2), 0
  parallel for i in 0..8:
    out[i] = source[7 - i]
    bins[source[i] % 2] += 1
    last[i % 2] = i
    count += 1
  parallel for i in 0..8 step 4:
    out[i], out[i + 3] = out[i + 3], out[i]
  return 1000 * out[0] + 100 * bins[1] + 10 * last[0] + count

#|16468
