# Splits, joins, loans and thaws give the model's answer wherever the cells lie, and copy only what they must.
import Base

def numbered(n: Nat, +i: U32, a: Array<U32>) -> Array<U32>:
  match n:
    case 0n: a
    case 1n+p: numbered(p, i + 1, a[i] <- i)

def four() -> Array<U32>:
  numbered(4n, 0, [0 : U32 ^ 2n])

def say(a: Array<U32>) -> IO(Unit):
  IO.print(List.show(~&1, ~U32, ~U32.show, Array.to_list(~U32, a)))

# An index wraps within its half.
def wrapped() -> Array<U32>:
  (lo, hi) = Array.halves(U32, four())
  l r = Array.set(U32, lo, 2, 50) Array.set(U32, hi, 4294967295, 60)
  Array.node(U32, l, r)

# Copies 4.
def swapped() -> Array<U32>:
  (lo, hi) = Array.halves(U32, four())
  Array.node(U32, hi, lo)

# Neighbours that were never siblings still join in place.
def middle() -> Array<U32>:
  match four():
    case ANode{ANode{a, b}, ANode{c, d}}: ANode{b, c}
    case other: other

# One half is lent while the other is written.
def half_lent() -> Array<U32>:
  (lo, hi) = Array.halves(U32, four())
  (l, r) = Array.lend(U32, Array<U32>, lo, v => Array.set(U32, hi, 0, Frozen.get(U32, v, 1) + 70))
  Array.node(U32, l, r)

# The reader outlives its loan and keeps the old cells. Copies 4.
def escaped() -> Array<U32>:
  (a, kept) = Array.lend(U32, Frozen<U32>, four(), v => v)
  a[1] <- 99
  a[0] <- Frozen.get(U32, kept, 1)

# The first thaw copies 4, and the second has the cells to itself.
def thawed_twice() -> Array<U32>:
  +v = Array.freeze(U32, four())
  a = Array.set(U32, Array.thaw(U32, v), 0, 11)
  (b, first) = Array.get(U32, Array.thaw(U32, v), 0)
  a[3] <- first

def mirror(f: Frozen<U32>) -> List<U32>:
  match f:
    case FLeaf{x}: [x]
    case FNode{l, r}: List.append(&1, U32, mirror(r), mirror(l))

# Dropping a half drops its own cells, and no others.
def kept_half() -> String:
  words = Array.new(String, 2n, "a" ++ "b")
  words[3] <- "c" ++ "d"
  (lo, hi) = Array.halves(String, words)
  List.show(~&1, ~String, ~(word => word), Array.to_list(~String, hi))

def main() -> IO(Unit):
  do IO<Unit>:
    say(wrapped())
    say(swapped())
    say(middle())
    say(half_lent())
    say(escaped())
    say(thawed_twice())
    IO.print(List.show(~&1, ~U32, ~U32.show, mirror(Array.freeze(U32, four()))))
    IO.print(kept_half())

#= cells_copied: 12
#|[50, 1, 2, 60]
#|[2, 3, 0, 1]
#|[1, 2]
#|[0, 1, 71, 3]
#|[1, 99, 2, 3]
#|[11, 1, 2, 0]
#|[3, 2, 1, 0]
#|[ab, cd]
