# Recurses until the heap is full.
import Base

@unsafe
def forever(+n: U32) -> U32:
  forever(n + 1) * 3 + n

def main() -> U32:
  forever(0)
