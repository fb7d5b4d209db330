# A recursion that splits rows or columns, inside one half of an array: conversions keep the region.
import Base

def paint(+fuel: Nat, +colour: U32, t: Tile<U32>) -> Tile<U32>:
  match fuel:
    case 0n: t
    case 1n+p:
      (t, +rows) = Tile.rows(U32, t)
      (t, +columns) = Tile.columns(U32, t)
      if rows * columns <= 2:
        Tile.set(U32, t, 0, 0, colour)
      elif rows >= columns:
        (top, bottom) = Tile.split_rows(U32, t, rows / 2)
        a b = paint(p, colour * 2, top) paint(p, colour * 2 + 1, bottom)
        Tile.join_rows(U32, a, b)
      else:
        (left, right) = Tile.split_cols(U32, t, columns / 2)
        a b = paint(p, colour * 2, left) paint(p, colour * 2 + 1, right)
        Tile.join_cols(U32, a, b)

@in_place
def main() -> Array<U32>:
  (lo, hi) = Array.halves(U32, [0 : U32 ^ 4n])
  painted = paint(8n, 1, Tile.from_slice(U32, Slice.from_array(U32, hi), 2, 4))
  Array.node(U32, lo, Slice.to_array(U32, Tile.to_slice(U32, painted)))

#= cells_copied: 0
#|[0, 0, 0, 0, 0, 0, 0, 0, 4, 0, 6, 0, 5, 0, 7, 0]
