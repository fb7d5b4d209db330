# Operators that do not commute.
import Base
import ./cases.bend as Cases

type Matrix is Data:
  Matrix{+a: U32, +b: U32, +c: U32, +d: U32}

# Its determinant is 1, so that a long product does not sink to zero.
def matrix(+seed: U32) -> Matrix:
  +b = U32.shrn(seed, 16n)
  +c = U32.and(seed, 65535)
  Matrix{b * c + 1, b, c, 1}

def product(m: Matrix, n: Matrix) -> Matrix:
  Matrix{a, b, c, d} = m
  Matrix{e, f, g, h} = n
  Matrix{a * e + b * g, a * f + b * h, c * e + d * g, c * f + d * h}

def hash_matrix(m: Matrix) -> U32:
  Matrix{a, b, c, d} = m
  Cases.stir(Cases.stir(Cases.stir(a, b), c), d)

# The best sum of a run of neighbours, of a prefix and of a suffix, and the sum of all.
type Sums is Data:
  Sums{+best: I64, +prefix: I64, +suffix: I64, +all: I64}

def sums(cell: I32) -> Sums:
  +x = I32.to_i64(cell)
  +gain = I64.max(x, 0i64)
  Sums{gain, gain, gain, x}

def join_sums(left: Sums, right: Sums) -> Sums:
  Sums{best, prefix, suffix, all} = left
  Sums{best2, prefix2, suffix2, all2} = right
  Sums{I64.max(I64.max(best, best2), suffix + prefix2), I64.max(prefix, all + prefix2),
    I64.max(suffix2, suffix + all2), all + all2}

def best_sum(s: Sums) -> U32:
  Sums{best, _, _, _} = s
  I64.to_u32(best)

# FASTA text: its G and C and all its bases, before its first newline and after. A `>` hides the rest of its line.
type Bases is Data:
  Bases{+gc_before: U32, +before: U32, +gc_after: U32, +after: U32, +has_newline: Bool, +ends_hidden: Bool}

def letter(+i: U32) -> U8:
  +r = Cases.noise(i) % 64
  U32.to_u8(Bool.pick(U32, U32.is_lt(r, 4), Bool.pick(U32, U32.is_zero(r), 62, 10), U32.shrn(1413956417, U32.to_nat(r % 4 * 8))))

def bases(letter: U8) -> Bases:
  +c = U8.to_u32(letter)
  +gc = U32.is_eq(c, 71) || U32.is_eq(c, 67)
  Bases{Bool.to_u32(gc), Bool.to_u32(gc || U32.is_eq(c, 65) || U32.is_eq(c, 84)), 0, 0, U32.is_eq(c, 10), U32.is_eq(c, 62)}

def join_bases(left: Bases, right: Bases) -> Bases:
  Bases{gc1, n1, gc2, n2, newline, hidden} = left
  Bases{gc3, n3, gc4, n4, newline2, hidden2} = right
  +gc = Bool.pick(U32, hidden, 0, gc3)
  +n = Bool.pick(U32, hidden, 0, n3)
  +ends_hidden = hidden2 || (hidden && Bool.not(newline2))
  if newline:
    Bases{gc1, n1, gc2 + gc + gc4, n2 + n + n4, True{}, ends_hidden}
  else:
    Bases{gc1 + gc, n1 + n, gc4, n4, newline2, ends_hidden}

def gc_content(b: Bases) -> U32:
  Bases{gc1, n1, gc2, n2, _, _} = b
  Cases.stir(gc1 + gc2, n1 + n2)
