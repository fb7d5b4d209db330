import Base

def both(t: Tile<U32>) -> Tile<U32>:
  l r = Tile.set(U32, t, 0, 0, 1) Tile.set(U32, t, 1, 0, 2)
  Tile.join_rows(U32, l, r)
