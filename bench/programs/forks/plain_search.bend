# The search of skewed.bend by plain recursion, which shows what its forks cost.
import Base

# The depth of the tree.
def size() -> Nat:
  44n

def mix(x: U32) -> U32:
  +a = (x * 2654435761 : U32)
  +b = U32.mul(U32.xor(a, U32.shrn(a, 15n)), 2246822519)
  U32.xor(b, U32.shrn(b, 13n))

def lives(h: U32) -> Bool:
  U32.is_ne(U32.and(h, 3), 0)

def search(+d: Nat, alive: Bool, +h: U32) -> U32:
  match d alive:
    case 1n+p True{}:
      +x = mix(U32.inc(h))
      +y = mix(U32.add(h, 2))
      l = search(p, lives(x), x)
      r = search(p, lives(y), y)
      (l * 31 + r : U32)
    case _ _:
      h

def main() -> IO(Unit):
  IO.print(U32.show(search(size(), True{}, 4)))

#: tiny 12
#|2261585584
