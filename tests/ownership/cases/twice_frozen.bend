import Base

def both(a: Array<U32>) -> Frozen<U32> & Array<U32>:
  (Array.freeze(U32, a), a)
