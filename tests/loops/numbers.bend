# As `spellings.bend`, for the edge rules, the elementary functions and `fma`.
import Base

type Quad is Data:
  Quad{a: F32, b: F32, c: F32, d: F32}

def at(s: FrozenSlice<F32>, i: U32) -> F32:
  FrozenSlice.get(F32, s, i)

def loop.edges(n: Nat, +i: U32, +width: U32, +s: FrozenSlice<F32>, out: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: out
    case 1n+p:
      sum = at(s, Index.wrap(i, -1i32, width)) + at(s, Index.clamp(i, 2i32, width))
      loop.edges(p, i + 1, width, s, Slice.set(F32, out, i, sum))

def loop.shifted(n: Nat, +i: U32, +by: I32, +width: U32, +s: FrozenSlice<F32>, out: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: out
    case 1n+p: loop.shifted(p, i + 1, by, width, s, Slice.set(F32, out, i, at(s, Index.wrap(i, by, width))))

def loop.noise(n: Nat, +i: U32, out: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: out
    case 1n+p: loop.noise(p, i + 1, Slice.set(F32, out, i, F32.tanh(Random.normal(1u64, U32.to_u64(i)))))

def loop.wide(n: Nat, +i: U32, out: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: out
    case 1n+p:
      +x = U32.to_f64(i + 1)
      loop.wide(p, i + 1, Slice.set(F32, out, i, F64.to_f32(F64.add(F64.erf(F64.log(x)), F64.tanh(F64.exp(F64.neg(x)))))))

# The last runs of it have angles that are too large for the straight path.
def turns(n: Nat, +i: U32, +scale: F64, out: Slice<F64>) -> Slice<F64>:
  match n:
    case 0n: out
    case 1n+p:
      +x = F64.mul(F64.sub(U32.to_f64(i), 3.0f64), scale)
      turns(p, i + 1, scale, Slice.set(F64, out, i, F64.add(F64.sin(x), F64.mul(F64.cos(F64.tan(x)), F64.cos(x)))))

def loop.fused_in_lanes(n: Nat, +i: U32, +s: FrozenSlice<F32>, sums: Quad) -> Quad:
  match n:
    case 0n: sums
    case 1n+p:
      Quad{a, b, c, d} = sums
      +by = at(s, i + 9)
      low = F32.fma(by, at(s, i), a)
      high = F32.fma(by, at(s, i + 3), d)
      loop.fused_in_lanes(p, i + 4, s, Quad{low, F32.fma(at(s, i + 1), by, b), F32.fma(by, at(s, i + 2), c), high})

def all(+width: U32) -> Slice<F32> & Slice<F32> & Slice<F64> & Quad:
  +n = U32.to_nat(width)
  +s = Slice.freeze(F32, loop.wide(n, 0, loop.noise(n * 5n + 9n, 0, Slice.new(F32, 300, 0.0))))
  edges = loop.edges(n, 0, width, s, Slice.new(F32, 50, 0.0))
  shifted = loop.shifted(n, 0, U32.to_i32(width % 9) - 6i32, width, s, Slice.new(F32, 50, 0.0))
  turned = turns(n, 0, F64.exp(F64.mul(U32.to_f64(width), 0.74f64)), Slice.new(F64, 50, 0.0f64))
  (edges, shifted, turned, loop.fused_in_lanes(n, 0, s, Quad{0.0, 0.0, 0.0, 0.0}))

def main() -> List<(Slice<F32> & Slice<F32> & Slice<F64> & Quad)>:
  List.map(~U32, ~(Slice<F32> & Slice<F32> & Slice<F64> & Quad), ~(width => all(width)), [0, 1, 8, 25, 30, 44])
