# Type parameters are inferred, and lambdas for `~` parameters mention variables.
import Base

def twice(~T: Data, ~f: T -> T, x: T) -> T:
  f(f(x))

def four_times(~T: Data, ~f: T -> T, x: T) -> T:
  twice(~T, ~(y => twice(~T, ~f, y)), x)

@kernel
def reverse(-T: Data, v: Slice<T>) -> Slice<T>:
  n = len(v)
  for i in 0..n / 2:
    v[i], v[n - 1 - i] = v[n - 1 - i], v[i]
  return v

@kernel
def gather(-T: Data, v: &Slice<T>, at: &Slice<U32>) -> Slice<T>:
  return [v[k] for k in at]

@kernel
def spread(-T: Data, m: Tile<T>, x: T) -> Tile<T>:
  (rows, columns) = shape(m)
  parallel for i in 0..rows, j in 0..columns:
    if i == j: m[i, j] = x
  return m

@kernel
def mapped(~T: Data, ~U: Data, ~f: T -> U, v: &Slice<T>) -> Slice<U>:
  return [f(x) for x in v]

@kernel
def count(~T: Data, ~keeps: T -> Bool, v: &Slice<T>) -> U32:
  n = 0
  parallel for i in 0..len(v):
    if keeps(v[i]): n += 1
  return n

@kernel
def size(-T: Data, -n: Nat, v: &Tensor<T, n>) -> U32:
  return len(v)

@kernel
def apply(f: U32 -> U32, x: U32) -> U32:
  return f(x)

@kernel
def square(x: U32) -> U32:
  return x * x

@kernel
def main() -> IO(Unit):
  k = 3
  v = [i for i in 0..7]
  IO.print(show(four_times(x => x * k, 1)))
  IO.print(show(List.filter(x => x > k, to_list(v))))
  IO.print(show(List.foldl((a, x) => a * k + x, to_list(v), 0)))
  IO.print(show(List.sort((a, b) => a % k <= b % k, to_list(v))))
  IO.print(show(reverse(mapped(x => F32(x * k) / 2, v))))
  IO.print(show(mapped(square, v)))
  IO.print(show(gather(mapped(~show, v), from_list([6, 0, 0]))))
  IO.print(show(spread(fill("-", 2, 3), "x")))
  IO.print(show(count(~(x => x % k == 0), v)))
  IO.print(show(size(fill(0, 5, 1, 1)) + size(U32, 1n, v)))
  IO.print(show(apply(x => x + k, 4) + apply(square, 5)))
  w = Slice.update((_, i, x) => x * k + i, Unit{}, copy(v))
  IO.print(show(w))
  IO.print(show(reduce((a, b) => a * k + b, v)))
  IO.print(show(Slice.new(F32, 2, 1)) ++ show(Slice.new(2, 0.5)) ++ show(List.reverse(&2, U32, [1, 2])))
  xs = []
  for i in 0..3: xs = i <> xs
  best = None{}
  for x in xs:
    if x > 0: best = Some{x}
  IO.print(f"{xs} {best} {length(xs)} {len(xs)} {[1, 2] ++ [3]}")
  for n in [3, 0]:
    ones, places = fill(1, n), [i for i in 0..n]
    scanned, in_place = scan((a, b) => a + b + n, ones), Slice.prefixes((a, b) => a + b + n, copy(ones))
    IO.print(f"{scanned} {in_place} {sort_by(copy(places), a => n - a)} {mapped(x => x + n, places)}")

#|81
#|[4, 5, 6]
#|543
#|[0, 3, 6, 1, 4, 2, 5]
#|[9, 7.5, 6, 4.5, 3, 1.5, 0]
#|[0, 1, 4, 9, 16, 25, 36]
#|[6, 0, 0]
#|[[x, -, -], [-, x, -]]
#|3
#|12
#|32
#|[0, 4, 8, 12, 16, 20, 24]
#|93
#|[1, 1][0.5, 0.5][2, 1]
#|[2, 1, 0] Some(1) 3 3 [1, 2, 3]
#|[1, 5, 9] [1, 5, 9] [2, 1, 0] [3, 4, 5]
#|[] [] [] []
