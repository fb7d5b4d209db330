# Joining a few cells to a long slice or tile, at either end, takes amortised time in the few.
import Base

def grown(left: Nat, +i: U32, s: Slice<U32>) -> Slice<U32>:
  match left:
    case 0n: s
    case 1n+p: grown(p, i + 1, Slice.join(U32, Slice.new(U32, 1, i), Slice.join(U32, s, Slice.new(U32, 2, i))))

def stacked(left: Nat, +i: U32, t: Tile<U32>) -> Tile<U32>:
  match left:
    case 0n: t
    case 1n+p: stacked(p, i + 1, Tile.join_rows(U32, t, Tile.from_slice(U32, Slice.new(U32, 3, i), 1, 3)))

def digest(s: Slice<U32>) -> U32:
  (_, sum) = Slice.reduce(~U32, ~U32, ~Unit, ~(_ => i => x => x * (i + 1)), ~U32.add, Unit{}, s)
  sum

# Only the part that ends the block may grow into its room, and the other must not write over its sibling.
def siblings(s: Slice<U32>) -> U32 & U32:
  (front, back) = Slice.split_at(U32, s, 900)
  front back = Slice.join(U32, front, Slice.new(U32, 5, 7)) Slice.join(U32, Slice.new(U32, 5, 9), back)
  (digest(front), digest(back))

def main() -> U32 & U32 & U32 & U32:
  (digest(grown(400n, 0, Slice.new(U32, 1000, 1))),
    digest(Tile.to_slice(U32, stacked(400n, 0, Tile.from_slice(U32, Slice.new(U32, 900, 1), 300, 3)))),
    siblings(grown(10n, 0, Slice.new(U32, 2000, 1))))

#|(320260100, 407624850, 437165, 723915)
