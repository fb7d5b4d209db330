# The kinds of variable that a parallel loop may change, alone and together.
import Base

type Tally is Type:
  Tally{seen: U32, bins: Slice<U32>, grid: Tile<I32>}

@kernel
def noise(i: U32) -> U32:
  a = i * 2654435761
  return (a ^ a >> 15) * 2246822519 >> 8

@kernel
def main() -> IO(Unit):
  t = fill(0, 3, 4)
  parallel for j in 1..4, i in 0..3: t[i, j] = 10 * i + j
  IO.print(show(t))
  parallel for j in 0..9:
    if j >= 4: continue
    for k in 1..3: t[k, j] += t[k - 1, j]
  IO.print(show(t))

  v = fill(0, 10)
  parallel for i in reversed(1..10 step 3): v[i] = i
  IO.print(show(v))
  parallel for i in 2..10 step 3:
    for k in i..min(i + 3, 10): v[k] += i
  IO.print(show(v))
  parallel for i in 0..10 step 4:
    parallel for k in i..min(i + 4, 10): v[k] += k - i
  IO.print(show(v))
  parallel for i in 0..10 step 5: v[i..i + 5] = sort_by(v[i..i + 5], x => 100 - x)
  IO.print(show(v))

  bins, last = fill(0, 5), fill(0, 4)
  parallel for i in 0..1000: bins[noise(i) % 5] += i
  parallel for i in reversed(0..1000): last[noise(i) % 4] = i
  IO.print(f"{bins} {last}")

  low, high, all_bits, found = fill(I32(1000), 2, 2), I64(-5), 0xffffffff, false
  flat = fill(0, 12)
  parallel for i in 0..3, j in 0..4:
    x = I32(noise(4 * i + j) % 100) - 50
    low[i % 2, j % 2] = min(low[i % 2, j % 2], x)
    high = max(high, I64(x))
    all_bits &= noise(i + j) | 0xf0
    found |= x == 1000
    for k in 0..2: flat[(4 * i + j + k) % 12] = 100 * k + 4 * i + j
  IO.print(f"{low} {high} {all_bits} {found} {flat}")

  rows = fill(0, 4)
  parallel for i in 0..4:
    parallel for j in 0..100: rows[i] += i * j
  IO.print(show(rows))

  tally = Tally{0, fill(0, 3), fill(I32(1), 2, 2)}
  parallel for i in 0..2:
    tally.seen += 5
    tally.bins[i * 2] += 1
    tally.grid[i] *= I32(i) - 3
  tally.bins[1] = len(tally.grid) + tally.seen
  IO.print(f"{tally.seen} {tally.bins} {tally.grid}")

  ring = Array.new(2n, 0)
  parallel for i in 0..10: ring[i] += i
  parallel for i in 0..10, j in 0..2: ring[i + j] ^= i
  parallel for i in 5..7: ring[i] = i * i
  IO.print(show(ring))

  big = U64(0)
  parallel for i in U64(5_000_000_000)..5_000_000_100: big += i
  IO.print(show(big))

#|[[0, 1, 2, 3], [0, 11, 12, 13], [0, 21, 22, 23]]
#|[[0, 1, 2, 3], [0, 12, 14, 16], [0, 33, 36, 39]]
#|[0, 1, 0, 0, 4, 0, 0, 7, 0, 0]
#|[0, 1, 2, 2, 6, 5, 5, 12, 8, 8]
#|[0, 2, 4, 5, 6, 6, 7, 15, 8, 9]
#|[6, 5, 4, 2, 0, 15, 9, 8, 7, 6]
#|[100901, 97245, 96112, 101259, 103983] [0, 7, 3, 2]
#|[[-50, -45], [-32, -38]] 34 240 False [111, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]
#|[0, 4950, 9900, 14850]
#|10 [1, 12, 1] [[-3, -3], [-2, -2]]
#|[4, 25, 36, 10]
#|500000004950
