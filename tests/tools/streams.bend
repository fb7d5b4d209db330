# Passes on four bytes, the cells of two arrays and the rest of standard input, each in another way, and then a range.
import Base

def main() -> IO(Unit):
  do IO<Unit>:
    head: Maybe<&1, Slice<U8>> <- IO.try(Maybe<&1, Slice<U8>>, Raw.read_input(U8, U8.dtype(), 4))
    Raw.write_output(U8, U8.dtype(), Slice.freeze(U8, Maybe.default(&1, Slice<U8>, head, Slice.new(U8, 1, 0u8))))
    (_, floats): +List<U32> & Slice<F32> <- IO.try(+List<U32> & Slice<F32>, Npy.load(F32, F32.dtype(), "/dev/stdin"))
    IO.try(Unit, Raw.save(F32, F32.dtype(), "/dev/stdout", Slice.freeze(F32, floats)))
    (_, whole): +List<U32> & Slice<I32> <- IO.try(+List<U32> & Slice<I32>, Npy.load(I32, I32.dtype(), "/dev/fd/0"))
    IO.try(Unit, Raw.save(I32, I32.dtype(), "link", Slice.freeze(I32, whole)))
    rest: Slice<U8> <- IO.try(Slice<U8>, Raw.load(U8, U8.dtype(), "/dev/stdin"))
    Raw.write_output(U8, U8.dtype(), Slice.freeze(U8, rest))
    range: Slice<U8> <- IO.try(Slice<U8>, Raw.load_range(U8, U8.dtype(), "/dev/stdin", 1u64, 2))
    Raw.write_output(U8, U8.dtype(), Slice.freeze(U8, range))
