# Two computations write parts of one file at once. Under a limit on its size, the long part fails.
import Base

def put(offset: U64, length: U32) -> IO(Result<&1, &1, U32 & String, Unit>):
  Raw.save_range(U8, U8.dtype(), "new", offset, Slice.freeze(U8, Slice.new(U8, length, 65u8)))

def main() -> IO(Unit):
  do IO<Unit>:
    IO.spawn(Result<&1, &1, U32 & String, Unit>, put(1000u64, 30000000))
    IO.sleep(1)
    IO.try(Unit, put(0u64, 1000))
