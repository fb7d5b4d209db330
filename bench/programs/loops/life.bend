# The game of life on a torus of bytes, with a new board each generation.
import Base

def size() -> U32:
  2000

@kernel
def noise(i: U32) -> U32:
  a = i * 2654435761
  return (a ^ a >> 15) * 2246822519

@kernel
def fate(board: &Tile<U8>, i: U32, j: U32) -> U8:
  (rows, cols) = shape(board)
  up, down = (i + rows - 1) % rows, (i + 1) % rows
  left, right = (j + cols - 1) % cols, (j + 1) % cols
  around = board[up, left] + board[up, j] + board[up, right] + board[i, left] + board[i, right]
  around += board[down, left] + board[down, j] + board[down, right]
  return U8(around == 3 || around == 2 && board[i, j] == 1)

@kernel
def main() -> IO(Unit):
  board = [U8(noise(i * 3000 + j) >> 31) for i in 0..size(), j in 0..3000]
  for _ in 0..600:
    board = [fate(board, i, j) for i in 0..size(), j in 0..3000]
  IO.print(show(sum(U32(board[i, j]) * (2 * (i * 3000 + j) + 1) for i in 0..size(), j in 0..3000)))

#: tiny 12
#: larger 20000
#|3326413050
