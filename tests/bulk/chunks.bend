# One reduction of matrices for each length and segment length: of a range if that is 0, and otherwise of segments.
import Base
import ./cases.bend as Cases
import ./operators.bend as Op

def case_of(+length: U32, +segment: U32) -> List<U32>:
  if U32.is_zero(segment):
    [Op.hash_matrix(Range.reduce(~Op.Matrix, ~Unit, ~(_ => i => Op.matrix(Cases.noise(i))), ~Op.product,
      Unit{}, 0, length, Op.matrix(0)))]
  else:
    +seeds = Slice.freeze(U32, Slice.tabulate(~U32, ~Unit, ~(_ => i => Cases.noise(i)), Unit{}, length))
    # A second reader keeps the two loops from being fused into a range.
    same = segment + (seeds[0] .&. 0)
    [Cases.digest(~Op.Matrix, ~Op.hash_matrix,
      FrozenSlice.reduce_segments(~U32, ~Op.Matrix, ~Unit, ~(_ => _ => x => Op.matrix(x)), ~Op.product, Unit{}, seeds, same))]

def main() -> IO(Unit):
  Cases.run(~(n => s => case_of(n, s)))
