# Nests of parallel loops. An argument gives the rows of a matrix, and in its last five digits the columns.
import Base
import ./common.bend as Common

@kernel
def digest(v: &Slice<U32>) -> U32:
  return sum(v[i] * (2 * i + 1) for i in 0..len(v))

@kernel
def of_rows(m: &Tile<U32>) -> Slice<U32>:
  return [reduce(Common.tangle, row) for row in m]

@kernel
def of_columns(m: &Tile<U32>) -> Slice<U32>:
  (rows, columns) = shape(m)
  return [reduce(Common.tangle, m[.., j]) for j in 0..columns]

# It has the shape of a softmax.
@kernel
def levelled(row: &Slice<U32>) -> Slice<U32>:
  lowered = (row ^ max(row)) * 3
  return lowered + reduce(Common.tangle, lowered)

@kernel
def all_levelled(m: &Tile<U32>) -> Tile<U32>:
  return [levelled(row) for row in m]

# Its temporaries cannot be done without.
@kernel
def summary(row: &Slice<U32>) -> U32:
  prefixes, bins = scan(Common.tangle, row), fill(1, 8)
  parallel for j in 0..len(row):
    bins[prefixes[j] % 8] += j
  turned = copy(prefixes)
  turned[0] = bins[prefixes[len(row) - 1] % 8]
  return digest(turned)

@kernel
def of_summaries(m: &Tile<U32>) -> U32:
  return reduce(Common.tangle, summary(row) for row in m)

@kernel
def tally(m: &Tile<U32>) -> U32:
  (rows, columns) = shape(m)
  counts, peaks, labels, odd = fill(U8(0), 5, 3), fill(I64(0), 7), fill(0, rows), 0
  parallel for i in 0..rows:
    labels[i] = m[i, 0] % 5
    odd += m[i, 0] & 1
    for j in 0..columns:
      counts[m[i, 0] % 5, j % 3] += U8(m[i, j])
      peaks[m[i, j] % 7] = max(peaks[m[i, j] % 7], I64(m[i, j]) - 9)
  return odd + digest(labels) + digest(U32(reshape(counts, 15))) + digest(U32(peaks))

@kernel
def scattered(v: &Slice<U32>) -> Slice<U32>:
  out = fill(9, len(v) / 2 + 1)
  parallel for i in 0..len(v):
    out[v[i] % (len(v) / 2 + 1)] = i
  return out

@kernel
def work(size: U32) -> List<U32>:
  rows, columns = size / 100000, size % 100000
  v = freeze([Common.mix(i) for i in 0..rows * columns])
  m = reshape(v, rows, columns)
  level = digest(reshape(all_levelled(m), len(v)))
  nested: List<U32> = [digest(of_rows(m)), digest(of_columns(m)), level, of_summaries(m), tally(m)]
  return digest(scan(Common.tangle, v)) <> digest(scattered(v)) <> nested

def main() -> IO(Unit):
  Common.run(~(size => work(size)))
