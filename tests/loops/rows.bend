# Work on rows, with rows made and dropped on the way: `bend rows.bend ROWS COLUMNS`. It prints a digest of each result.
import Base

@kernel
def centred(row: &Slice<F32>) -> Slice<F32>:
  return row - sum(row) / F32(len(row))

@kernel
def normalised(row: &Slice<F32>) -> Slice<F32>:
  near = centred(row)
  return near / sqrt(sum(near * near) + 1)

@kernel
def squared(row: Slice<F32>) -> Slice<F32>:
  row = row * row + row[0]
  return row

@kernel
def shares(x: &Tile<F32>) -> Tile<F32>:
  (n, m) = shape(x)
  out = fill(7.0, n, m)
  parallel for i in 0..n:
    below = x[i] - max(x[i]) - 1
    out[i] = below / sum(below)
  return out

# It reads what `fill` left, and has rows that are filled, copied and changed.
@kernel
def tallies(x: &Tile<F32>) -> Tile<F32>:
  (n, m) = shape(x)
  out = fill(7.0, n, m)
  parallel for i in 0..n:
    counts, own = fill(0.5, 4), copy(x[i])
    for j in 0..m:
      counts[U32(own[j]) % 4] += 1
      own[j] = counts[j % 4]
    out[i] += own
    out[i] = squared(out[i])
  return out

@kernel
def digest(x: &Tile<F32>) -> U32:
  return sum(bits(x[i, j]) * (i + 3 * j + 1) for i in 0..len(x), j in 0..len(x[0]))

@kernel
def main() -> IO(Unit):
  words <- IO.args()
  sizes = [Maybe.default(U32.read(word), 0) for word in words]
  x = [F32((i * 31 + j) * 2654435761 >> 8) / 65536 for i in 0..sizes[1], j in 0..sizes[2]]
  IO.print(f"{digest([normalised(row) for row in x])} {digest(shares(x))} {digest(tallies(x))}")
