# Generators, reductions and the functions of views.
import Base

type Point is Data:
  Point{x: F32, y: F32}

@kernel
def row(i: U32) -> Slice<U32>:
  return [i * k for k in 0..3]

@kernel
def main() -> IO(Unit):
  m = [F32(i * 3 + j) for i in 0..2, j in 0..3]
  IO.print(f"{m} {sum(m)} {max(m)} {argmax(m)} {min(m[1])} {sum(m * m)}")
  IO.print(f"{matmul(m, transpose(m))} {concat(m, m[..1])} {reshape(m, 3, 1, 2)}")
  IO.print(f"{[row(i) for i in 1..3]} {shape([row(i) for i in 0..0])} {[r * 2 for r in m]} {sum(r for r in m)}")
  IO.print(f"{[sum(m[i, j] for i in 0..2) for j in reversed(0..3)]} {sqrt(m + 1)[1, 0]} {U32(-m[0] + 2)} {m > 2}")
  IO.print(f"{sum(i for i in 0..10 if i % 3 == 0)} {sum(F32(i) for i in 0..4, j in 0..4 if i < j)} {max(i * 7 % 10 for i in 0..10 if i != 7)}")
  IO.print(f"{any(x > 4 for x in m[1])} {all(m >= 1)} {any(false for _ in 0..0)} {all(false for _ in 0..0)} {argmin(abs(m[1] - 4))}")
  IO.print(f"{scan(max, (i * 7) % 10 for i in 0..6)} {reduce((a, b) => a ++ b, show(i) for i in 0..5)} {[show(i + j) for i in 0..2, j in 0..2]}")
  words = ["a", "bcd", "ef"]
  IO.print(f"{sum(len(w) for w in words)} {[len(w) for w in words if w != "a"]} {[x * 2 for x in [1, 2]]} {sum(a * b for (a, b) in [(1, 2), (3, 4)])}")
  points = [Point{F32(i), F32(i * i)} for i in 0..3]
  IO.print(f"{points} {points[2].y} {sort_by(copy(points), p => -p.y)[0]}")
  zero = 0.0
  IO.print(show(sort(from_list([3, zero / zero, -1, 0, -0.0, 1e-3]))))
  big = sort([random(7, i) % 1000 for i in 0..2000])
  IO.print(f"{all(big[i - 1] <= big[i] for i in 1..2000)} {sum(big) == sum(random(7, i) % 1000 for i in 0..2000)}")
  IO.print(show([i for i in 0..2000]))
  m[0] = m[1]
  m[.., 0] = 9
  m[1] -= m[0] * 2
  m[0], m[1] = m[1], m[0]
  m += m
  m[0, 1..][1] = 5
  IO.print(show(m))
  IO.print(f"{sum(U64(1) for _ in U64(0)..100)} {sum(F64(i) for i in I64(-3)..10)} {clamp(2.5, 0, 1)} {min(3, 1, 2)} {pow(2, 0.5):.4f} {pow(U32(2), 5)}")
  c = [U8(i * 100) for i in 0..2, j in 0..2, k in 0..2]
  for plane in c: IO.print(f"{sum(U32(plane))} {plane[1, ..]}")
  (a, b) = split_at(big, len(big) / 2)
  IO.print(f"{len(a)} {len(join(b, a))} {1234567:,} {-5:+05d} {0.5:.0%} {"ab":*^6}|{7:<3}|{255:X} {1 + 1=}")
  t, u = fill(1, 3), fill(2, 9)
  for e in copy(t): t[0] += e
  for e in t + 1: t[1] += e
  for e in to_list(t): t[2] += e
  for e in u[sum(t) / 10..]: t[2] += e
  for e in [t[i] for i in 0..2]: t[2] += e
  IO.print(show(t))

#|[[0, 1, 2], [3, 4, 5]] 15 5 5 3 55
#|[[5, 14], [14, 50]] [[0, 1, 2], [3, 4, 5], [0, 1, 2]] [[[0, 1]], [[2, 3]], [[4, 5]]]
#|[[0, 1, 2], [0, 2, 4]] (0, 0) [[0, 2, 4], [6, 8, 10]] [3, 5, 7]
#|[7, 5, 3] 2 [2, 1, 0] [[False, False, False], [True, True, True]]
#|18 4 8
#|True False False True 1
#|[0, 7, 7, 7, 8, 8] 01234 [[0, 1], [1, 2]]
#|6 [3, 2] [2, 4] 14
#|[Point{0, 0}, Point{1, 1}, Point{2, 4}] 4 Point{2, 4}
#|[-1, -0, 0, 0.001, 3, nan]
#|True True
#|[0, 1, 2, ..., 1997, 1998, 1999]
#|[[-18, -8, 5], [18, 8, 10]]
#|100 39 1 1 1.4142 32
#|0 [0, 0]
#|400 [100, 100]
#|1000 2000 1,234,567 -0005 50% **ab**|7  |FF 1 + 1=2
#|[4, 10, 42]
