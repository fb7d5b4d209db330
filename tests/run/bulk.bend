# Bulk operations in the branches of a fork tree: on a device, several jobs at once.
import Base

# Makes each quarter its own running sums of 1 + its number.
@in_place
def quarters(+depth: Nat, +number: U32, a: Array<U32>) -> Array<U32>:
  match depth:
    case 0n: Array.scan(~U32, ~U32, ~(number => _ => x => x + number), ~U32.add, number, a)
    case 1n+p:
      (lo, hi) = Array.halves(U32, a)
      l r = quarters(p, number * 2, lo) quarters(p, number * 2 + 1, hi)
      Array.node(U32, l, r)

def main() -> List<&2, U32> & U32:
  a = quarters(2n, 0, Array.new(U32, 14n, 1))
  (_, sums) = Array.reduce_segments(~U32, ~U32, ~Unit, ~(_ => _ => x => x), ~U32.add, Unit{}, a, 4096)
  (Slice.to_list(U32, sums), Range.reduce(~U32, ~Unit, ~(_ => i => i), ~U32.add, Unit{}, 5, 5, 9))

# Multiples of 4096 * 4097 / 2, and the value of an empty range.
#= cells_copied: 0
#|([8390656, 16781312, 25171968, 33562624], 9)
