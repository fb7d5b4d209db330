# Every operation on slices. Under each case, `{==}` has the checker compute the line that the run must print.
import Base

def count(n: Nat, +i: U32, s: Slice<U32>) -> Slice<U32>:
  match n:
    case 0n: s
    case 1n+p: count(p, i + 1, Slice.set(U32, s, i, i))

def upto(+length: U32) -> Slice<U32>:
  count(U32.to_nat(length), 0, Slice.new(U32, length, 0))

# Boxed cells: ["w", "a!", "w", "b!", "w"].
def words() -> Slice<String>:
  Slice.set(String, Slice.set(String, Slice.new(String, 5, "w"), 1, "a" ++ "!"), 3, "b" ++ "!")

def show(s: Slice<U32>) -> String:
  List.show(~&2, ~U32, ~U32.show, Slice.to_list(U32, s))

def spell(s: Slice<String>) -> String:
  List.show(~&2, ~String, ~(word => word), Slice.to_list(String, s))

def indexed() -> String:
  (s, size) = Slice.size(U32, upto(7))
  (s, x) = Slice.get(U32, s, 3)
  (s, old) = Slice.swap(U32, s, 5, size * 10 + x)
  show(Slice.set(U32, s, 0, old))

def indexed_model() -> {indexed() == "[5, 1, 2, 3, 4, 73, 6]" : String}: {==}

# An index counts from the start of its part.
def parts() -> String:
  (left, right) = Slice.split_at(U32, upto(7), 3)
  left right = Slice.set(U32, left, 1, 50) Slice.set(U32, right, 0, 60)
  show(Slice.join(U32, left, right))

def parts_model() -> {parts() == "[0, 50, 2, 60, 4, 5, 6]" : String}: {==}

# Neighbours that were never siblings join in place, and the ends are dropped.
def middle() -> String:
  (left, right) = Slice.split_at(String, words(), 2)
  (_, b) = Slice.split_at(String, left, 1)
  (c, _) = Slice.split_at(String, right, 2)
  spell(Slice.join(String, b, c))

def middle_model() -> {middle() == "[a!, w, b!]" : String}: {==}

# Copies 5.
def rotated() -> String:
  (left, right) = Slice.split_at(String, words(), 3)
  spell(Slice.join(String, right, left))

def rotated_model() -> {rotated() == "[b!, w, w, a!, w]" : String}: {==}

# Copies 4, in the join.
def cloned() -> String:
  (s, copy) = Slice.clone(U32, upto(2))
  show(Slice.join(U32, Slice.set(U32, s, 0, 9), copy))

def cloned_model() -> {cloned() == "[9, 1, 0, 1]" : String}: {==}

def cloned_words() -> String:
  (s, copy) = Slice.clone(String, words())
  (s, old) = Slice.swap(String, s, 1, "c")
  (s, read) = Slice.get(String, s, 3)
  spell(s) ++ spell(copy) ++ old ++ read

def cloned_words_model() -> {cloned_words() == "[w, c, w, b!, w][w, a!, w, b!, w]a!b!" : String}: {==}

# One part is lent while the other is written.
def lent() -> String:
  (left, right) = Slice.split_at(U32, upto(5), 3)
  (left, right) = Slice.lend(U32, Slice<U32>, left, +f =>
    Slice.set(U32, right, 0, FrozenSlice.size(U32, f) * 10 + FrozenSlice.get(U32, f, 2)))
  show(Slice.join(U32, left, right))

def lent_model() -> {lent() == "[0, 1, 2, 32, 4]" : String}: {==}

# The reader outlives its loan and keeps the old cells. Copies 5.
def escaped() -> String:
  (s, kept) = Slice.lend(String, FrozenSlice<String>, words(), f => f)
  spell(Slice.set(String, Slice.set(String, s, 1, "c"), 0, FrozenSlice.get(String, kept, 1)))

def escaped_model() -> {escaped() == "[a!, c, w, b!, w]" : String}: {==}

# Copies 3, in the thaw: the reader is used after it.
def thawed() -> String:
  +f = Slice.freeze(U32, upto(3))
  (s, +i) = Slice.swap(U32, Slice.thaw(U32, f), 2, 9)
  show(Slice.set(U32, s, 0, FrozenSlice.get(U32, f, i)))

def thawed_model() -> {thawed() == "[2, 1, 9]" : String}: {==}

# Four cells from the middle of seven become an array, and its upper half a slice again.
def through_array() -> String:
  (_, rest) = Slice.split_at(U32, upto(7), 1)
  (four, _) = Slice.split_at(U32, rest, 4)
  (low, high) = Array.halves(U32, Array.set(U32, Slice.to_array(U32, four), 7, 40))
  List.show(~&1, ~U32, ~U32.show, Array.to_list(~U32, low)) ++ show(Slice.from_array(U32, high))

def through_array_model() -> {through_array() == "[1, 2][3, 40]" : String}: {==}

# Cells of one byte and of eight.
def widths() -> String:
  (_, bytes) = Slice.split_at(U8, Slice.set(U8, Slice.new(U8, 5, 7u8), 3, 200u8), 3)
  (_, longs) = Slice.split_at(U64, Slice.set(U64, Slice.new(U64, 3, 1u64), 2, 5000000000u64), 1)
  List.show(~&2, ~U8, ~U8.show, Slice.to_list(U8, bytes)) ++ List.show(~&2, ~U64, ~U64.show, Slice.to_list(U64, longs))

def widths_model() -> {widths() == "[200, 7][1, 5000000000]" : String}: {==}

# The defs that laws are stated with also run.
def measured() -> String:
  sizes = Nat.show(Slice.length(U32, upto(6))) ++ U32.show(Slice.size_of(U32, upto(4)))
  rejoined = Slice.rejoin(U32, Slice.split_at(U32, upto(3), 1))
  sizes ++ Slice.at(String, words(), 1) ++ Slice.as_thawed(U32, _ => String, rejoined, f => show(Slice.thaw(U32, f)))

def measured_model() -> {measured() == "64a![0, 1, 2]" : String}: {==}

def main() -> IO(Unit):
  List.for_each(~&1, ~String, ~IO.print, [indexed(), parts(), middle(), rotated(), cloned(), cloned_words(), lent(),
    escaped(), thawed(), through_array(), widths(), measured()])

#= cells_copied: 17
#|[5, 1, 2, 3, 4, 73, 6]
#|[0, 50, 2, 60, 4, 5, 6]
#|[a!, w, b!]
#|[b!, w, w, a!, w]
#|[9, 1, 0, 1]
#|[w, c, w, b!, w][w, a!, w, b!, w]a!b!
#|[0, 1, 2, 32, 4]
#|[a!, c, w, b!, w]
#|[2, 1, 9]
#|[1, 2][3, 40]
#|[200, 7][1, 5000000000]
#|64a![0, 1, 2]
