# The checker computes a spread tensor's operations on the whole tensor.
import Base

@kernel
def add_ends(old: &Slice<U32>, new: Slice<U32>) -> Slice<U32>:
  new[0] = old[0] + old[2]
  return new

@kernel
def stepped(edges: Edges) -> IO(List<&2, U32> & U32):
  old <- Spread.new((from, to) => [1 << i for i in from..to], 4)
  new <- Spread.step(add_ends, old, old, 1, edges)
  whole <- Spread.gather(new)
  total <- sum(new)
  return (to_list(whole), total)

def periodic() -> {stepped(Periodic{}) == IO.pure(List<&2, U32> & U32, ([10, 5, 10, 5], 30)) : IO(List<&2, U32> & U32)}:
  {==}

def fixed() -> {stepped(Fixed{}) == IO.pure(List<&2, U32> & U32, ([1, 5, 10, 8], 24)) : IO(List<&2, U32> & U32)}:
  {==}
