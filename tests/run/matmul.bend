# C = A * B for 32 x 32 matrices. Every leaf reads A and B and writes the row of C that it owns.
import Base

def entries(n: Nat, +i: U32, +seed: U32, m: Array<F32>) -> Array<F32>:
  match n:
    case 0n:
      m
    case 1n+p:
      m[i] <- U32.to_f32((i * seed + 11) % 1009) / 97.0 - 5.0
      entries(p, i + 1, seed, m)

def zeros() -> Array<F32>:
  Array.new(F32, 10n, 0.0)

def matrix(seed: U32) -> Frozen<F32>:
  Array.freeze(F32, entries(1024n, 0, seed, zeros()))

# Adds scale times row k of b to a row of c.
def add_row(n: Nat, +j: U32, +k: U32, +scale: F32, +b: Frozen<F32>, c: Array<F32>) -> Array<F32>:
  match n:
    case 0n:
      c
    case 1n+p:
      (c, sum) = c[j]
      c[j] <- sum + scale * Frozen.get(F32, b, k * 32 + j)
      add_row(p, j + 1, k, scale, b, c)

def product_row(n: Nat, +k: U32, +i: U32, +a: Frozen<F32>, +b: Frozen<F32>, c: Array<F32>) -> Array<F32>:
  match n:
    case 0n:
      c
    case 1n+p:
      product_row(p, k + 1, i, a, b, add_row(32n, 0, k, Frozen.get(F32, a, i * 32 + k), b, c))

def product(+depth: Nat, +i: U32, +a: Frozen<F32>, +b: Frozen<F32>, c: Array<F32>) -> Array<F32>:
  match depth:
    case 0n:
      product_row(32n, 0, i, a, b, c)
    case 1n+p:
      (lo, hi) = Array.halves(F32, c)
      l r = product(p, i * 2, a, b, lo) product(p, i * 2 + 1, a, b, hi)
      Array.node(F32, l, r)

# A hash of every cell's bits.
def digest(n: Nat, +i: U32, +c: Frozen<F32>, hash: U32) -> U32:
  match n:
    case 0n:
      hash
    case 1n+p:
      digest(p, i + 1, c, hash * 31 + F32.bits(Frozen.get(F32, c, i)))

def main() -> U32:
  digest(1024n, 0, Array.freeze(F32, product(5n, 0, matrix(37), matrix(101), zeros())), 0)

#= cells_copied: 0
#|553536445
