# Range.fork gives each iteration its share of the state, and combines their results in the fixed bracketing.
import Base

def mark(+i: U32, share: Slice<U32>) -> Slice<U32> & String:
  (Slice.set(U32, share, 1, i + 1), U32.show(i))

def marks(count: U32) -> Slice<U32> & String:
  Range.fork(~Slice<U32>, ~String, ~U32, ~(width => k => s => Slice.split_at(U32, s, k * width)),
    ~(a => b => Slice.join(U32, a, b)), ~(a => b => "(" ++ a ++ " " ++ b ++ ")"), ~(_ => i => s => mark(i, s)),
    2, count, Slice.new(U32, 11, 0), "none")

def shown(marked: Slice<U32> & String) -> List<&2, U32> & String:
  (cells, text) = marked
  (Slice.to_list(U32, cells), text)

def main() -> (List<&2, U32> & String) & (List<&2, U32> & String):
  (shown(marks(5)), shown(marks(0)))

#|(([0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0], "(((0 1) (2 3)) 4)"), [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0], "none")
