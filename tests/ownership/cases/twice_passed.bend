import Base

def bump(a: Array<U32>) -> Array<U32>:
  (same, x) = a[0]
  a[0] <- x + 1
