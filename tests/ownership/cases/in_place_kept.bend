# The promise is about this def's calls: not another caller of its helper, and not what follows its action.
import Base

def glue(x: Array<U32>, y: Array<U32>) -> Array<U32>:
  Array.node(U32, x, y)

@in_place
def careful(in_place: Array<U32>) -> IO(Array<U32>):
  (lo, hi) = Array.halves(U32, in_place)
  do IO<Array<U32>>:
    IO.print("careful")
    return glue(lo, hi[0] <- 1)

def careless(a: Array<U32>) -> Array<U32>:
  (lo, hi) = Array.halves(U32, a)
  glue(hi, lo)

def main() -> IO(Unit):
  do IO<Unit>:
    a : Array<U32> <- careful([0 : U32 ^ 1n])
    IO.print(List.show(~&1, ~U32, ~U32.show, Array.to_list(~U32, careless(a))))

#= cells_copied: 2
#|careful
#|[1, 0]
