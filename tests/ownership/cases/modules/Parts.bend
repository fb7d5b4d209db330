import Base

def cut(s: Slice<U32>) -> Slice<U32> & Slice<U32>:
  Slice.split_at(U32, s, 1)

def glue(x: Slice<U32>, y: Slice<U32>) -> Slice<U32>:
  Slice.join(U32, x, y)
