import Base

def clash(a: Array<U32>) -> Array<U32> & Array<U32>:
  Array.lend(U32, Array<U32>, a, v => Array.set(U32, a, 0, Frozen.get(U32, v, 1)))
