# The processes that `mpirun` starts, each of which runs the whole program. Without a launcher there is one.

# From 0.
law Ranks.rank:
  IO(U32)

law Ranks.size:
  IO(U32)

law $Ranks.send:
  for -T: Data
  for -n: Nat
  for zero: T
  for to: U32
  for cells: FrozenTensor<T, n>
  IO(Unit)

# Sends a copy, and does not wait. The messages from one rank to another keep their order.
def Ranks.send(-T: Data, -n: Nat, dtype: Dtype<T>, to: U32, cells: FrozenTensor<T, n>) -> IO(Unit):
  $Ranks.send(T, n, $Dtype.zero(T, dtype), to, cells)

law $Ranks.receive:
  for -T: Data
  for -n: Nat
  for sample: FrozenTensor<T, n>
  for from: U32
  IO(Tensor<T, n>)

# Waits for the next message from that rank. It stops the run if that is a tensor of another type.
def Ranks.receive(~T: Data, ~n: Nat, dtype: Dtype<T>, from: U32) -> IO(Tensor<T, n>):
  $Ranks.receive(T, n, $Dtype.sample(~T, ~n, dtype), from)

# The root gets None.
law $Ranks.broadcast:
  for -T: Data
  for -n: Nat
  for zero: T
  for root: U32
  for cells: FrozenTensor<T, n>
  IO(Maybe<&1, Tensor<T, n>>)

def $Ranks.or_own(-T: Data, -n: Nat, act: IO(Maybe<&1, Tensor<T, n>>), own: FrozenTensor<T, n>) -> IO(FrozenTensor<T, n>):
  do IO<FrozenTensor<T, n>>:
    received: Maybe<&1, Tensor<T, n>> <- act
    match received:
      case None{}: return own
      case Some{cells}: return Tensor.freeze(T, n, cells)

# Every rank must call it, and gets the tensor that `root` gave.
def Ranks.broadcast(-T: Data, -n: Nat, dtype: Dtype<T>, root: U32, +cells: FrozenTensor<T, n>) -> IO(FrozenTensor<T, n>):
  $Ranks.or_own(T, n, $Ranks.broadcast(T, n, $Dtype.zero(T, dtype), root, cells), cells)
