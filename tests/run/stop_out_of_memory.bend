# A heap that reaches its limit is a clean stop.
import Base

def main() -> U32:
  (a, x) = Array.get(U32, [1 : U32 ^ 24n], 0)
  x

#> --max-memory 16MB
#!bend: out of memory
