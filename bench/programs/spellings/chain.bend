# Three bulk operations in a row, which need no array between them.
import Base

def size() -> U32:
  50000000

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def round(+salt: U32) -> U32:
  made = Slice.tabulate(~U32, ~U32, ~(salt => i => noise(i + salt)), salt, size())
  mixed = Slice.update(~U32, ~U32, ~(salt => i => x => (x >> 3n) .^. (i + salt)), salt, made)
  (_, sum) = Slice.total(~U32, ~U32.add, mixed)
  sum

def rounds(left: Nat, salt: U32) -> U32:
  match left:
    case 0n: salt
    case 1n+p: rounds(p, round(salt))

def main() -> IO(Unit):
  IO.print(U32.show(rounds(30n, 1)))

#: tiny 5000
#|81990481
