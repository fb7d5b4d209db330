# Sorting by keys that are numbers, which the kernels' `sort` and `sort_by` call for those.
#
# A long slice is dealt into buckets by the highest bits in which its keys differ, until each bucket fits a core's cache. A short
# one is dealt twice, by two digits of those bits, and the cells that this leaves tied are sorted in their turn.
#
# A *span* is both the start and the end of some cells. A *hand* is both some cells, in the order of a digit of their keys, and
# where those with each value of the digit end.

# The most cells that one core sorts by itself.
def $longest_bucket() -> U32:
  131072

# One more than the place of the highest bit in which two keys differ, or 0 if all are equal.
@kernel
def $key_width(~T: Data, ~key: T -> U64, cells: &Slice<T>) -> U32:
  first, differences = key(cells[0]), U64(0)
  for x in cells:
    differences |= key(x) ^ first
  return 0 if differences == 0 else U32(log2(differences)) + 1

# The hand for the digit of so many bits that lies `shift` up.
@kernel
def $deal(~T: Data, ~key: T -> U64, cells: &Slice<T>, shift: U32, bits: U32) -> Both<&Slice<T>, &Slice<U32>>:
  dealt, ends = copy(cells), fill(0, 1 << bits)
  mask, low, total = len(ends) - 1, shift & 63, 0
  for x in cells:
    ends[U32(key(x) >> low) & mask] += 1
  for digit in 0..len(ends):
    ends[digit], total = total, total + ends[digit]
  for x in cells:
    digit = U32(key(x) >> low) & mask
    place = ends[digit]
    ends[digit] = place + 1
    dealt[place] = x
  return Both{freeze(dealt), freeze(ends)}

@kernel
def $by_two_digits(~T: Data, ~key: T -> U64, cells: Slice<T>, shift: U32, bits: U32) -> Slice<T>:
  once = $deal(key, cells, shift, bits)
  twice = $deal(key, once.first, shift + bits, bits)
  cells[..] = twice.first
  return cells

@kernel
def $sort_short(~T: Data, ~key: T -> U64, cells: Slice<T>) -> Slice<T>:
  waiting = [Both{0, len(cells)}]
  while true:
    match waiting:
      case []: break
      case Both{start, end} <> others:
        waiting = others
        # Keys that agree from this bit up are tied.
        shift = 64
        if end - start > 32:
          width = $key_width(key, cells[start..end])
          if width == 0: continue
          bits = min(min(U32(log2(end - start)), 11), (width + 1) / 2)
          shift = width - min(width, 2 * bits)
          cells[start..end] = $by_two_digits(key, cells[start..end], shift, bits)
          if shift == 0: continue
        # Insertion sorts a short run of ties, and gives up on a long one.
        tied = start
        for next in start + 1..end + 1:
          if next == end || (key(cells[next]) ^ key(cells[next - 1])) >> shift != 0:
            if next - tied > 32: waiting = Both{tied, next} <> waiting
            tied = next
          elif next - tied < 32:
            x, at = cells[next], next
            while at > tied && key(x) < key(cells[at - 1]):
              cells[at] = cells[at - 1]
              at -= 1
            cells[at] = x
  return cells

# How many cells of the hands have a digit below this one.
@kernel
def $dealt_below(-T: Data, hands: &Slice<Both<&Slice<T>, &Slice<U32>>>, digit: U32) -> U32:
  count = 0
  if digit == 0: return 0
  for hand in hands:
    count += hand.second[digit - 1]
  return count

# Fills `cells` with 2^depth buckets, from the digit `first` on, and sorts the short ones. It gives the spans of the others, as if
# `cells` began at `start`.
@kernel
def $collect(~T: Data, ~key: T -> U64, depth: Nat, hands: &Slice<Both<&Slice<T>, &Slice<U32>>>, first: U32,
  start: U32, cells: Slice<T>) -> Slice<T> & List<&2, Both<U32, U32>>:
  match depth:
    case 0n:
      at = 0
      for hand in hands:
        Both{dealt, ends} = hand
        part = dealt[(0 if first == 0 else ends[first - 1])..ends[first]]
        cells[at..at + len(part)] = part
        at += len(part)
      if at > $longest_bucket(): return (cells, [Both{start, start + at}])
      return ($sort_short(key, cells), [])
    case 1n+lower:
      middle = first + (1 << U32(lower))
      count = $dealt_below(hands, middle) - $dealt_below(hands, first)
      (low, high) = split_at(cells, count)
      after = start + count
      a, b = parallel $collect(key, lower, hands, first, start, low), $collect(key, lower, hands, middle, after, high)
      (low, long), (high, more) = a, b
      return (join(low, high), List.append(long, more))

# Sorts in parallel, by a key that it computes several times for each cell. Of two cells with one key, the first stays first. It
# needs as many cells again.
@kernel
def Slice.radix_sort(~T: Data, ~key: T -> U64, cells: Slice<T>) -> Slice<T>:
  if len(cells) <= $longest_bucket(): return $sort_short(key, cells)
  waiting = [Both{0, len(cells)}]
  while true:
    match waiting:
      case []: break
      case Both{start, end} <> others:
        waiting, width = others, $key_width(key, cells[start..end])
        if width == 0: continue
        bits = min(min(U32(log2(end - start)) - 11, 10), width)
        # Few enough that a bucket's cells come in long runs.
        size = min(max((end - start) / 32 + 1, 32768), 262144)
        hands = [$deal(key, cells[at..at + min(size, end - at)], width - bits, bits) for at in start..end step size]
        (front, rest) = split_at(cells, start)
        (own, back) = split_at(rest, end - start)
        (own, long) = $collect(key, Nat(bits), hands, 0, start, own)
        cells, waiting = join(front, join(own, back)), List.append(long, waiting)
  return cells

# The same, by the order of a key, which is computed once for each cell.
@kernel
def Slice.radix_sort_by(~T: Data, ~K: Data, ~key: T -> K, ~order: K -> U64, cells: Slice<T>) -> Slice<T>:
  keyed = Slice.radix_sort(both => order(both.first), [Both{key(x), x} for x in cells])
  parallel for i in 0..len(cells):
    cells[i] = keyed[i].second
  return cells

# A whole number that has the float's place in the order of `is_before`. Every NaN has the same.
@kernel
def F32.sort_key(a: F32) -> U32:
  word = bits(a)
  return (word ^ ((0 - (word >> 31)) | 0x80000000)) | (0 - U32(is_nan(a)))

# As `F32.sort_key`.
@kernel
def F64.sort_key(a: F64) -> U64:
  word = bits(a)
  return (word ^ ((0 - (word >> 63)) | 0x8000000000000000)) | (0 - U64(is_nan(a)))
