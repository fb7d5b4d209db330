# Trains a perceptron with one hidden layer, by gradient descent on the mean squared error. In NumPy it computes
#
#   tanh(inputs @ first) @ second
#
# It reads four `.npy` files from a folder, and writes the trained weights to the present one.
#
#   bend examples/perceptron.bend FOLDER
import Base

@kernel
def load(folder: String, name: String) -> IO(Tile<F32>):
  return IO.try(Npy.read(f"{folder}/{name}.npy"))

@kernel
def train(folder: String) -> IO(Unit):
  inputs <- load(folder, "inputs")
  targets <- load(folder, "targets")
  first <- load(folder, "first")
  second <- load(folder, "second")
  samples = F32(len(inputs))
  for step in 0..201:
    hidden = tanh(matmul(inputs, first))
    errors = matmul(hidden, second) - targets
    if step % 50 == 0: IO.print(f"step {step}: loss {sum(errors * errors) / samples:.4f}")
    blame = matmul(errors, transpose(second)) * (1 - hidden * hidden)
    first -= 0.2 * matmul(transpose(inputs), blame) / samples
    second -= 0.2 * matmul(transpose(hidden), errors) / samples
  IO.try(Npy.write("trained_first.npy", first))
  IO.try(Npy.write("trained_second.npy", second))

@kernel
def main() -> IO(Unit):
  arguments <- IO.args()
  match arguments:
    case [_, folder]: train(folder)
    case _: IO.die(2, "usage: perceptron FOLDER")

# The losses are NumPy's, which `data/make` prints.
#> data
#|step 0: loss 1.2181
#|step 50: loss 0.0561
#|step 100: loss 0.0505
#|step 150: loss 0.0448
#|step 200: loss 0.0390
