# For each length that is an argument, and each spread of keys, it prints digests of sorted slices.
import Base

@kernel
def noise(i: U32) -> U32:
  a = (i + 1) * 2654435761
  return (a ^ a >> 15) * 2246822519

# Even; few; of every size; in clusters; and mostly one.
@kernel
def key(i: U32, spread: U32) -> U64:
  wide = U64(noise(i)) << 32 | U64(noise(noise(i)))
  if spread == 0: return wide
  if spread == 1: return wide % 5 - 2
  if spread == 2: return wide >> noise(i) / 3 % 64
  if spread == 3: return wide & 0x8100000300000f03
  return wide if i % 16 == 0 else 77

@kernel
def digest(v: &Slice<U64>) -> U64:
  return sum(v[i] * U64(noise(i)) for i in 0..len(v))

@kernel
def float(key: U64) -> F32:
  return 0.0 / 0.0 if key % 11 == 0 else F32(I32(key)) * (-0.0 if key % 7 == 0 else 0.25)

@kernel
def main() -> IO(Unit):
  words <- IO.args()
  for n in [Maybe.default(U32.read(word), 0) for word in words][1..]:
    for spread in 0..5:
      signed = sort([I64(key(i, spread)) for i in 0..n])
      places = sort_by([i for i in 0..n], i => float(key(i, spread)))
      IO.print(f"{digest(U64(signed))} {digest(U64(places))}")
