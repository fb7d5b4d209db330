import Base

def overlap(s: Slice<U32>) -> Slice<U32> & Slice<U32>:
  (left, right) = Slice.split_at(U32, s, 1)
  (left, Slice.set(U32, s, 0, 1))
