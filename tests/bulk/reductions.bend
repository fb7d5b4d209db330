# For each length and segment length: each operator over the whole, over the segments, and over a range.
import Base
import ./cases.bend as Cases
import ./operators.bend as Op

def three(~T: Data, ~A: Data, ~cell: U32 -> T, ~f: T -> A, ~op: A -> A -> A, ~hash: A -> U32,
  +length: U32, +segment: U32, rest: List<U32>) -> List<U32>:
  +cells = Slice.freeze(T, Slice.tabulate(~T, ~Unit, ~(_ => i => cell(i)), Unit{}, length))
  whole = FrozenSlice.reduce(~T, ~A, ~Unit, ~(_ => _ => x => f(x)), ~op, Unit{}, cells)
  parts = FrozenSlice.reduce_segments(~T, ~A, ~Unit, ~(_ => _ => x => f(x)), ~op, Unit{}, cells, segment)
  range = Range.reduce(~A, ~Unit, ~(_ => i => f(cell(i))), ~op, Unit{}, segment, segment + length, f(cell(0)))
  hash(whole) <> Cases.digest(~A, ~hash, parts) <> hash(range) <> rest

def case_of(+n: U32, +s: U32) -> List<U32>:
  three(~U32, ~Op.Matrix, ~Cases.noise, ~(x => Op.matrix(x)), ~Op.product, ~Op.hash_matrix, n, s,
  three(~I32, ~Op.Sums, ~(i => U32.to_i32(Cases.noise(i) % 2001 - 1000)), ~Op.sums, ~Op.join_sums, ~Op.best_sum, n, s,
  three(~U8, ~Op.Bases, ~(i => Op.letter(i)), ~Op.bases, ~Op.join_bases, ~Op.gc_content, n, s,
  three(~F32, ~F32, ~Cases.float, ~(x => x), ~F32.add, ~F32.bits, n, s,
  three(~U32, ~U32, ~Cases.noise, ~(x => x), ~U32.add, ~(x => x), n, s, [])))))

def main() -> IO(Unit):
  Cases.run(~(n => s => case_of(n, s)))
