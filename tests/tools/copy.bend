# Copies an array of F32 from the file that the first argument names to that which the second does.
import Base

def main() -> IO(Unit):
  do IO<Unit>:
    arguments: List<String> <- IO.args()
    match arguments:
      case [_, from, to]:
        (shape, cells): +List<U32> & Slice<F32> <- IO.try(+List<U32> & Slice<F32>, Npy.load(F32, F32.dtype(), from))
        IO.try(Unit, Npy.save(F32, F32.dtype(), to, shape, Slice.freeze(F32, cells)))
      case _: IO.die(Unit, 1, "usage: copy FROM TO")
