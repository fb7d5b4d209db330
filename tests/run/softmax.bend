# The softmax of each row of a 45 x 77 matrix, in place. A second slice receives each row's total, so the two are
# split and joined in step, at different places.
import Base
import ./lib/tensor.bend as Tensor

def largest(n: Nat, +i: U32, row: Slice<F32>, most: F32) -> Slice<F32> & F32:
  match n:
    case 0n: (row, most)
    case 1n+p:
      (row, x) = Slice.get(F32, row, i)
      largest(p, i + 1, row, F32.max(most, x))

def exponentiate(n: Nat, +i: U32, +most: F32, row: Slice<F32>, total: F32) -> Slice<F32> & F32:
  match n:
    case 0n: (row, total)
    case 1n+p:
      (row, x) = Slice.get(F32, row, i)
      +weight = F32.exp(x - most)
      exponentiate(p, i + 1, most, Slice.set(F32, row, i, weight), total + weight)

def divide(n: Nat, +i: U32, +total: F32, row: Slice<F32>) -> Slice<F32>:
  match n:
    case 0n: row
    case 1n+p:
      (row, weight) = Slice.get(F32, row, i)
      divide(p, i + 1, total, Slice.set(F32, row, i, weight / total))

def one_row(+columns: Nat, row: Slice<F32>, totals: Slice<F32>) -> Slice<F32> & Slice<F32>:
  (row, first) = Slice.get(F32, row, 0)
  (row, most) = largest(columns, 0, row, first)
  (row, +total) = exponentiate(columns, 0, most, row, 0.0)
  (divide(columns, 0, total, row), Slice.set(F32, totals, 0, total))

# There are at most 2^depth rows.
def softmax(+depth: Nat, +columns: U32, cells: Slice<F32>, totals: Slice<F32>) -> Slice<F32> & Slice<F32>:
  match depth:
    case 0n: one_row(U32.to_nat(columns), cells, totals)
    case 1n+p:
      (totals, +rows) = Slice.size(F32, totals)
      if U32.is_eq(rows, 1):
        one_row(U32.to_nat(columns), cells, totals)
      else:
        (top, bottom) = Slice.split_at(F32, cells, rows / 2 * columns)
        (top_totals, bottom_totals) = Slice.split_at(F32, totals, rows / 2)
        upper lower = softmax(p, columns, top, top_totals) softmax(p, columns, bottom, bottom_totals)
        (top, top_totals) = upper
        (bottom, bottom_totals) = lower
        (Slice.join(F32, top, bottom), Slice.join(F32, top_totals, bottom_totals))

def main() -> U32 & U32:
  (cells, totals) = softmax(6n, 77, Tensor.sample(45 * 77, 37), Slice.new(F32, 45, 0.0))
  (Tensor.digest(cells), Tensor.digest(totals))

#= cells_copied: 0
#|(2295547113, 3656258404)
