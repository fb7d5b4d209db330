# A reduction whose order matters: it composes millions of maps `x => scale * x + shift` of floats, a hundred times.
import Base

# The number of maps.
def size() -> U32:
  10000000

type Affine is Data:
  Affine{scale: F32, shift: F32}

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def random(seed: U32, i: U32) -> F32:
  U32.to_f32(noise(seed + i) >> 22n) / 1024.0 - 0.5

def step(rate: F32, +cell: F32) -> Affine:
  Affine{1.0 + rate * cell, cell}

def then(first: Affine, second: Affine) -> Affine:
  Affine{a, b} = first
  Affine{+c, d} = second
  Affine{a * c, b * c + d}

def repeat(left: Nat, +rate: F32, +cells: FrozenSlice<F32>, digest: U32) -> U32:
  match left:
    case 0n: digest
    case 1n+p:
      Affine{scale, shift} = FrozenSlice.reduce(~F32, ~Affine, ~F32, ~(r => _ => x => step(r, x)), ~then, rate, cells)
      repeat(p, rate + 0.000001, cells, digest * 31 + F32.bits(scale) + F32.bits(shift))

def main() -> IO(Unit):
  IO.print(U32.show(repeat(100n, 0.0001, Slice.freeze(F32, Slice.tabulate(~F32, ~U32, ~random, 1, size())), 0)))

#: kernel
#: tiny 5000
#: larger 100000000
#|2617089838
