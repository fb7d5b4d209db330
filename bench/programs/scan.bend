# Prefix sums of a long slice, in place, forty times over.
import Base

# The slice's length.
def size() -> U32:
  20000000

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def repeat(left: Nat, cells: Slice<U32>) -> Slice<U32>:
  match left:
    case 0n: cells
    case 1n+p: repeat(p, Slice.prefixes(~U32, ~U32.add, cells))

def main() -> IO(Unit):
  cells = repeat(40n, Slice.tabulate(~U32, ~U32, ~(seed => i => noise(seed + i)), 1, size()))
  (_, digest) = Slice.reduce(~U32, ~U32, ~Unit, ~(_ => i => cell => cell * (2 * i + 1)), ~U32.add, Unit{}, cells)
  IO.print(U32.show(digest))

#: kernel
#: tiny 5000
#: larger 200000000
#|271494168
