# Radix sort. One pass deals the keys into buckets by their top byte. Then each bucket is a leaf of a fork tree, and is
# sorted by the other three bytes, lowest first, to and fro between its parts of two slices.
import Base

# The number of keys.
def size() -> U32:
  40000000

def noise(i: U32) -> U32:
  +a = i * 2654435761
  (a .^. (a >> 15n)) * 2246822519

def byte(key: U32, shift: Nat) -> U32:
  (key >> shift) .&. 255

def count(left: Nat, +i: U32, +shift: Nat, +keys: FrozenSlice<U32>, counts: Array<U32>) -> Array<U32>:
  match left:
    case 0n: counts
    case 1n+p:
      +bucket = byte(FrozenSlice.get(U32, keys, i), shift)
      (counts, seen) = counts[bucket]
      count(p, i + 1, shift, keys, counts[bucket] <- seen + 1)

def starts(left: Nat, +bucket: U32, +sum: U32, counts: Array<U32>) -> Array<U32>:
  match left:
    case 0n: counts
    case 1n+p:
      (counts, seen) = Array.swap(U32, counts, bucket, sum)
      starts(p, bucket + 1, sum + seen, counts)

def deal(left: Nat, +i: U32, +shift: Nat, +keys: FrozenSlice<U32>, places: Array<U32>, out: Slice<U32>)
  -> Array<U32> & Slice<U32>:
  match left:
    case 0n: (places, out)
    case 1n+p:
      +key = FrozenSlice.get(U32, keys, i)
      (places, +place) = places[byte(key, shift)]
      deal(p, i + 1, shift, keys, places[byte(key, shift)] <- place + 1, Slice.set(U32, out, place, key))

# Gives the keys back, the end of each bucket, and the keys in the order of one byte.
def pass(+shift: Nat, keys: Slice<U32>, out: Slice<U32>) -> Slice<U32> & Array<U32> & Slice<U32>:
  (keys, length) = Slice.size(U32, keys)
  +length = U32.to_nat(length)
  Slice.lend(U32, Array<U32> & Slice<U32>, keys, +keys =>
    deal(length, 0, shift, keys, starts(256n, 0, 0, count(length, 0, shift, keys, Array.new(U32, 8n, 0))), out))

# Sorts the 2^depth buckets from `first` on, which start at `offset`, from `dealt` into `sorted`.
def buckets(+depth: Nat, +first: U32, +offset: U32, +ends: Frozen<U32>, dealt: Slice<U32>, sorted: Slice<U32>)
  -> Slice<U32> & Slice<U32>:
  match depth:
    case 0n:
      (dealt, _, sorted) = pass(0n, dealt, sorted)
      (sorted, _, dealt) = pass(8n, sorted, dealt)
      (dealt, _, sorted) = pass(16n, dealt, sorted)
      (dealt, sorted)
    case 1n+p:
      +middle = first + (1 << p)
      +at = Frozen.get(U32, ends, middle - 1) - offset
      (dealt, length) = Slice.size(U32, dealt)
      if U32.is_zero(at):
        buckets(p, middle, offset, ends, dealt, sorted)
      elif U32.is_eq(at, length):
        buckets(p, first, offset, ends, dealt, sorted)
      else:
        (d0, d1) = Slice.split_at(U32, dealt, at)
        (s0, s1) = Slice.split_at(U32, sorted, at)
        low high = buckets(p, first, offset, ends, d0, s0) buckets(p, middle, offset + at, ends, d1, s1)
        (d0, s0) = low
        (d1, s1) = high
        (Slice.join(U32, d0, d1), Slice.join(U32, s0, s1))

def main() -> IO(Unit):
  keys = Slice.tabulate(~U32, ~U32, ~(seed => i => noise(seed + i)), 1, size())
  (keys, ends, dealt) = pass(24n, keys, Slice.new(U32, size(), 0))
  (_, sorted) = buckets(8n, 0, 0, Array.freeze(U32, ends), dealt, keys)
  (_, digest) = Slice.reduce(~U32, ~U32, ~Unit, ~(_ => i => key => key * (2 * i + 1)), ~U32.add, Unit{}, sorted)
  IO.print(U32.show(digest))

#: kernel
#: tiny 600
#: larger 400000000
#|2921355254
