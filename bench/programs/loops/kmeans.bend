# Lloyd's algorithm on whole-number points, so that the sums are exact.
import Base

def size() -> U32:
  400000

@kernel
def noise(i: U32) -> U32:
  a = i * 2654435761
  return (a ^ a >> 15) * 2246822519

@kernel
def distance(p: &Slice<I32>, q: &Slice<I32>) -> I32:
  return sum((p[d] - q[d]) * (p[d] - q[d]) for d in 0..len(p))

@kernel
def improve(points: &Tile<I32>, centres: &Tile<I32>) -> Tile<I32>:
  (k, dims) = shape(centres)
  counts = fill(I32(0), k)
  totals = fill(I32(0), k, dims)
  parallel for i in 0..len(points):
    best = argmin(distance(points[i], centres[c]) for c in 0..k)
    counts[best] += 1
    for d in 0..dims:
      totals[best, d] += points[i, d]
  return [totals[c, d] / max(counts[c], 1) for c in 0..k, d in 0..dims]

@kernel
def main() -> IO(Unit):
  points = [I32(noise(i * 24 + d) >> 22) for i in 0..size(), d in 0..24]
  centres = copy(points[..40])
  for _ in 0..12:
    centres = improve(points, centres)
  IO.print(show(sum(U32(centres[c, d]) * (2 * (c * 24 + d) + 1) for c in 0..40, d in 0..24)))

#: tiny 900
#: larger 4000000
#|473560635
