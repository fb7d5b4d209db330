# Every way to leave a loop or a branch, with what follows it kept once.
import Base

@kernel
def first_pair(v: &Slice<U32>, wanted: U32) -> Maybe<&2, U32>:
  for i in 0..len(v):
    for j in i + 1..len(v):
      if v[i] + v[j] == wanted: return Some{10 * i + j}
  return None{}

@kernel
def tangle(n: U32) -> U32:
  total = 0
  for i in 0..n:
    if i % 2 == 0:
      if i % 3 == 0: continue
      total += i
    elif i % 5 == 0:
      if total > 60: break
      if total == 1: return 999
      total *= 2
    else:
      total += 1
    total += 3
  return total

@kernel
def classify(x: I32) -> String:
  if x < 0:
    name = "negative"
    size = -x
  elif x == 0:
    return "zero"
  else:
    name = "positive"
    size = x
  return f"{name} {size}"

@kernel
def swap_until(v: Slice<U32>, stop: U32) -> Slice<U32>:
  i = 0
  while i + 1 < len(v):
    if v[i] == stop:
      if i == 0: return v
      v[0] = 77
      break
    v[i], v[i + 1] = v[i + 1], v[i] + 1
    i += 2
  v[len(v) - 1] += 100
  return v

@kernel
def describe(xs: List<&2, U32>, flag: Bool) -> U32:
  score = 1
  match xs, flag:
    case [], _: score = 2
    case [x], true: return x
    case 0 <> _ <> _, false: score = 3
    case _, _: pass
  score *= 10
  return score

@kernel
def fib(n: Nat) -> U64:
  match n:
    case 0: return 0
    case 1: return 1
    case 2n+p:
      a, b = parallel fib(p), fib(1n + p)
      return a + b

@kernel
def depth_sum(xs: List<&2, U32>, acc: U32) -> U32:
  match xs:
    case []: return acc
    case x <> rest:
      for _ in 0..x: acc += 1
      if acc > 100: acc = 0
      return depth_sum(rest, acc)

@kernel
def main() -> IO(Unit):
  v = [i * i for i in 0..8]
  IO.print(f"{first_pair(v, 25)} {first_pair(v, 3)}")
  IO.print(f"{tangle(0)} {tangle(8)} {tangle(40)}")
  IO.print(classify(-4) ++ " " ++ classify(0) ++ " " ++ classify(9))
  IO.print(f"{swap_until(copy(v), 0)} {swap_until(copy(v), 16)} {swap_until(copy(v), 5)}")
  IO.print(f"{describe([], true)} {describe([7], true)} {describe([7], false)} {describe([0, 1], false)}")
  IO.print(f"{fib(20)} {depth_sum([50, 60, 7], 0)}")
  x = 3
  x = F32(x) / 2
  x = show(x) ++ "!"
  for c in reversed(x):
    if c == '.': break
    IO.print(f"{U32(c)}")
  for b in U8(250)..255 step 2: IO.print(show(b))
  for k in reversed(I64(-5)..4 step 4): IO.print(show(k))
  n = 0n
  for k in 2n..5n: n += k
  IO.print(show(n))

#|Some(5) None
#|0 47 100
#|negative 4 zero positive 9
#|[0, 1, 4, 9, 16, 25, 36, 49] [77, 1, 9, 5, 16, 25, 36, 149] [1, 1, 9, 5, 25, 17, 49, 137]
#|20 7 10 30
#|6765 7
#|33
#|53
#|250
#|252
#|254
#|3
#|-1
#|-5
#|9
