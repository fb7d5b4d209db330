# A generic def with no `~`, called at two cell types, whose loop counts down.
import Base

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def size() -> U32:
  20000

# to[i] = from[count - 1 - i], for falling i.
def mirror(-T: Data, left: Nat, +from: FrozenSlice<T>, to: Slice<T>) -> Slice<T>:
  match left:
    case 0n: to
    case 1n++p:
      +i = U32.from_nat(p)
      mirror(T, p, from, Slice.set(T, to, i, FrozenSlice.get(T, from, size() - 1 - i)))

# Each round mirrors the cells and then copies one of them over another.
def rounds(-T: Data, left: Nat, +r: U32, now: Slice<T>, next: Slice<T>) -> Slice<T>:
  match left:
    case 0n: now
    case 1n+p:
      (now, next) = Slice.lend(T, Slice<T>, now, from => mirror(T, U32.to_nat(size()), from, next))
      (next, x) = Slice.get(T, next, noise(r) % size())
      rounds(T, p, r + 1, Slice.set(T, next, noise(r + 7) % size(), x), now)

def main() -> IO(Unit):
  words = Slice.tabulate(~U32, ~Unit, ~(_ => i => noise(i)), Unit{}, size())
  longs = Slice.tabulate(~U64, ~Unit, ~(_ => i => U32.to_u64(noise(i)) * 4294967311u64), Unit{}, size())
  words longs = rounds(U32, 40000n, 0, words, Slice.new(U32, size(), 0)) rounds(U64, 20000n, 0, longs, Slice.new(U64, size(), 0u64))
  (_, a) = Slice.reduce(~U32, ~U32, ~Unit, ~(_ => i => x => x * (2 * i + 1)), ~U32.add, Unit{}, words)
  (_, b) = Slice.reduce(~U64, ~U64, ~Unit, ~(_ => i => x => x * U32.to_u64(2 * i + 1)), ~U64.add, Unit{}, longs)
  IO.print(U32.show(a) ++ " " ++ U64.show(b))

#: tiny 50
#|2656515144 13823560014625065700
