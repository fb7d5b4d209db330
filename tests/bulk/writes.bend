# For each length and number of bins: the operations that give an array.
import Base
import ./cases.bend as Cases

def words(length: U32) -> Slice<U32>:
  Slice.tabulate(~U32, ~Unit, ~(_ => i => Cases.noise(i)), Unit{}, length)

def hash(s: Slice<U32>) -> U32:
  Cases.digest(~U32, ~(x => x), s)

def hash_wide(+x: I64) -> U32:
  Cases.stir(I64.to_u32(x), I64.to_u32(I64.shrn(x, 32n)))

def wide(word: U32) -> I64:
  I32.to_i64(U32.to_i32(word)) * 1000003i64

def at(+cells: FrozenSlice<U32>, i: U32) -> U32:
  FrozenSlice.get(U32, cells, i % FrozenSlice.size(U32, cells))

type Keys is Data:
  Keys{keys: FrozenSlice<U32>, bins: U32}

def key(all: Keys, i: U32) -> U32:
  Keys{keys, _} = all
  at(keys, i)

def bin(all: Keys, i: U32) -> U32:
  Keys{keys, bins} = all
  FrozenSlice.get(U32, keys, i) % bins

# The middle of a longer slice, whose ends must stay as they are.
def scan_middle(+n: U32) -> Slice<U32>:
  (first, rest) = Slice.split_at(U32, words(n + 2), 1)
  (middle, last) = Slice.split_at(U32, rest, n)
  scanned = Slice.scan(~U32, ~U32, ~(k => i => x => x + k * i), ~Cases.stir, 5, middle)
  Slice.join(U32, first, Slice.join(U32, scanned, last))

def case_of(+n: U32, +bins: U32) -> List<U32>:
  +keys = Slice.freeze(U32, words(n))
  [hash(Slice.update(~U32, ~FrozenSlice<U32>, ~(k => i => x => Cases.stir(x, at(k, i + 1))), keys, words(n))),
    hash(scan_middle(n)),
    hash(Slice.prefixes(~U32, ~U32.add, words(n))),
    Cases.digest(~F32, ~F32.bits, FrozenSlice.scan(~U32, ~F32, ~Unit, ~(_ => _ => x => Cases.float(x)), ~F32.add, Unit{}, keys)),
    hash(Slice.histogram(~U32, ~Keys, ~(k => i => (bin(k, i), i)), ~U32.add, Keys{keys, bins}, n, words(bins))),
    Cases.digest(~I64, ~(x => hash_wide(x)), Slice.histogram(~I64, ~Keys, ~(k => i => (bin(k, i), wide(key(k, i + 1)))),
      ~I64.min, Keys{keys, bins}, n, Slice.new(I64, bins, 7i64))),
    Cases.digest(~U8, ~U8.to_u32, Slice.histogram(~U8, ~Keys, ~(k => i => (bin(k, i), U32.to_u8(i))),
      ~U8.max, Keys{keys, bins}, n, Slice.new(U8, bins, 3u8))),
    hash(Slice.scatter(~U32, ~U32, ~(n => i => (n - 1 - i, i)), n, n, words(n))),
    hash(Slice.scatter(~U32, ~Keys, ~(k => i => (bin(k, i), i)), Keys{keys, n + bins}, n, words(n + bins)))]

def main() -> IO(Unit):
  Cases.run(~(n => bins => case_of(n, bins)))
