# A round is a product of 2 x 2 matrices, which do not commute. Each is invertible, so none is forgotten.
import Base
import ./common.bend as Common

type Matrix is Data:
  Matrix{+a: U32, +b: U32, +c: U32, +d: U32}

def product(left: Matrix, right: Matrix) -> Matrix:
  Matrix{a, b, c, d} = left
  Matrix{e, f, g, h} = right
  Matrix{a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h}

def hash(matrix: Matrix) -> U32:
  Matrix{a, b, c, d} = matrix
  a + 3 * b + 5 * c + 7 * d

def read(salt: U32, xs: Frozen<U32>) -> U32:
  hash(Frozen.reduce(~U32, ~Matrix, ~U32, ~(salt => _ => x => Matrix{x .^. salt, 1, 1, 0}), ~product, salt, xs))

def main() -> IO(Unit):
  Common.run(~(rounds => Common.read_rounds(~(salt => xs => read(salt, xs)), rounds)))
