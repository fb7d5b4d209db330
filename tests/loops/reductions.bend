# For each length that is an argument, it prints reductions of that many floats, as bits or as positions.
import Base

@kernel
def noise(i: U32) -> U32:
  a = (i + 1) * 2654435761
  return (a ^ a >> 15) * 2246822519

@kernel
def odd_one(i: U32, kinds: U32) -> F32:
  kind = noise(i) / 7 % kinds
  size = 0.0 if kind < 2 else 1.5 if kind < 4 else 1.0 / 0.0 if kind < 6 else 0.0 / 0.0
  return -size if kind % 2 == 0 else size

@kernel
def word(x: F64) -> U64:
  return 1 if is_nan(x) else bits(x)

@kernel
def extremes(v: &Slice<F32>) -> String:
  top, bottom = v[0], F64(v[0])
  for x in v:
    top, bottom = max(top, x), min(bottom, F64(x))
  reduced = f"{word(F64(min(v)))} {word(max(F64(v)))} {argmin(v)} {argmax(v)}"
  return f"{reduced} {word(bottom)} {word(F64(top))} {argmin(I32(v))} {argmax(I16(v))}"

@kernel
def main() -> IO(Unit):
  words <- IO.args()
  for n in [Maybe.default(U32.read(word), 0) for word in words]:
    if n == 0: continue
    v = [F32(I32(noise(i + n))) / 1000 for i in 0..n]
    IO.print(f"{bits(sum(v))} {bits(sum(F64(v) / 3))} {bits(sum(-abs(v) * 0))}")
    for kinds in 0..9 step 2:
      IO.print(extremes(copy(v) if kinds == 0 else [odd_one(i + n, kinds) for i in 0..n]))
