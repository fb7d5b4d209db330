# Counts the ways to place queens so that none attacks another. Sets of columns are bit masks, and every choice forks.
import Base

# The side of the board.
def size() -> Nat:
  15n

def board() -> U32:
  (1 << size()) - 1

# Tries each of the `free` columns in the next row, of which there are at most `tries`.
def solutions(+rows: Nat, tries: Nat, +free: U32, +columns: U32, +rising: U32, +falling: U32) -> U32:
  match rows tries:
    case 0n _: 1
    case _ 0n: 0
    case 1n+below 1n+others:
      if U32.is_zero(free):
        0
      else:
        +queen = free .&. (0 - free)
        +c = columns .|. queen
        +r = (rising .|. queen) << 1n
        +f = (falling .|. queen) >> 1n
        safe = board() .&. U32.not(c .|. r .|. f)
        rest = free .^. queen
        x y = solutions(below, size(), safe, c, r, f) solutions(1n+below, others, rest, columns, rising, falling)
        x + y

def main() -> IO(Unit):
  IO.print(U32.show(solutions(size(), size(), board(), 0, 0, 0)))

#: tiny 6
#: larger 16
#|2279184
