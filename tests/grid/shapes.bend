# Loops whose machine code is judged. The argument is a size, so the product's strides are unknown.
import Base
import ./common.bend as Common

@kernel
def product(a: &Tile<F32>) -> Tile<F32>:
  return matmul(a, a)

@kernel
def tripled(bytes: Slice<U8>) -> Slice<U8>:
  for _ in 0..9:
    parallel for i in 0..1 << 20: bytes[i] = 3 * bytes[i] + U8(i)
  return bytes

@kernel
def softmax(row: &Slice<F32>) -> Slice<F32>:
  weights = exp(row - max(row))
  return weights / sum(weights)

@kernel
def softmaxes(m: &Tile<F32>) -> Tile<F32>:
  return [softmax(m[i, ..700]) for i in 0..100]

@kernel
def work(n: U32) -> List<U32>:
  a = fill(1.0, n, n)
  return [bits(product(a)[1, 1]), U32(tripled(fill(U8(n), 1 << 20))[n]), bits(softmaxes(a)[1, 1])]

def main() -> IO(Unit):
  Common.run(~(n => work(n)))
