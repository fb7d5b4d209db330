# Heat spreads through a block whose faces stay cold. It prints the same bits on any number of ranks.
#
#   mpirun -n 4 bend run examples/heat3d.bend
import Base

# `old` has a plane more than `new` at each end, so old[i + 1] lies where new[i] does.
@kernel
def step(old: &Tensor<F32, 3n>, new: Tensor<F32, 3n>) -> Tensor<F32, 3n>:
  (planes, rows, columns) = shape(new)
  parallel for i in 0..planes, j in 1..rows - 1:
    for k in 1..columns - 1:
      near = old[i, j, k] + old[i + 2, j, k] + old[i + 1, j - 1, k] + old[i + 1, j + 1, k]
      new[i, j, k] = 0.4 * old[i + 1, j, k] + 0.1 * (near + old[i + 1, j, k - 1] + old[i + 1, j, k + 1])
  return new

@kernel
def initial(i: U32, j: U32, k: U32) -> F32:
  is_inside = min(i, j, k) > 0 && i < 22 && j < 18 && k < 30
  return F32((7 * i + 13 * j + 29 * k) % 97) / 97 if is_inside else 0

@kernel
def main() -> IO(Unit):
  now <- Spread.new((from, to) => [initial(i, j, k) for i in from..to, j in 0..19, k in 0..31], 23)
  next = now
  for time in 1..61:
    next <- Spread.step(step, now, next, 1, Fixed{})
    now, next = next, now
    if time % 20 == 0:
      total <- sum(now)
      hottest <- max(now)
      IO.print(f"step {time}: the heat is {total}, and at most {hottest}")
  counts <- Spread.histogram(x => U32(10 * x), now, 5)
  IO.print(f"cells in each tenth: {counts}")
  IO.try(Spread.write("heat3d.npy", now))

#|step 20: the heat is 3621.7295, and at most 0.49662927
#|step 40: the heat is 2927.9854, and at most 0.4930005
#|step 60: the heat is 2453.3782, and at most 0.482975
#|cells in each tenth: [5417, 2353, 2212, 1766, 1799]
