# Runs in a copy of the folder `numpy`, with the ten bytes "0123456789" on standard input.
import Base
import ../effects/report.bend as Report

def cells(~T: Data, ~show: T -> String, s: Slice<T>) -> String:
  List.show(~&2, ~T, ~show, Slice.to_list(T, s))

def array(~T: Data, ~show: T -> String, loaded: +List<U32> & Slice<T>) -> String:
  (shape, s) = loaded
  Report.numbers(shape) ++ " " ++ cells(~T, ~show, s)

def npy(~T: Data, ~show: T -> String, dtype: Dtype<T>, path: String) -> IO(Unit):
  Report.result(+List<U32> & Slice<T>, array(~T, ~show), "npy", Npy.load(T, dtype, path))

def words(label: String, act: IO(Report.Res(Slice<U32>))) -> IO(Unit):
  Report.result(Slice<U32>, cells(~U32, ~U32.show), label, act)

def done(label: String, act: IO(Report.Res(Unit))) -> IO(Unit):
  Report.result(Unit, Report.ok(Unit), label, act)

def chunk(some: Maybe<Slice<U8>>) -> String:
  match some:
    case None{}: "the end"
    case Some{s}: cells(~U8, ~U8.show, s)

def input() -> IO(Unit):
  Report.result(Maybe<Slice<U8>>, chunk, "input", Raw.read_input(U8, U8.dtype(), 7))

def frozen(-T: Data, loaded: +List<U32> & Slice<T>) -> FrozenSlice<T>:
  Slice.freeze(T, Pair.snd(+List<U32>, Slice<T>, loaded))

def load(-T: Data, dtype: Dtype<T>, path: String) -> IO(+List<U32> & Slice<T>):
  IO.try(+List<U32> & Slice<T>, Npy.load(T, dtype, path))

def main() -> IO(Unit):
  do IO<Unit>:
    npy(~U8, ~U8.show, U8.dtype(), "u1.npy")
    npy(~U8, ~U8.show, U8.dtype(), "u1_version_2.npy")
    npy(~U16, ~U16.show, U16.dtype(), "u2_fortran_big.npy")
    npy(~U32, ~U32.show, U32.dtype(), "u4.npy")
    npy(~U32, ~U32.show, U32.dtype(), "u4_fortran_big.npy")
    npy(~I64, ~I64.show, I64.dtype(), "i8_big.npy")
    words("shaped", Npy.load_shaped(U32, U32.dtype(), "u4.npy", [0]))
    words("misshapen", Npy.load_shaped(U32, U32.dtype(), "u4_fortran_big.npy", [0, 3, 5]))

    i2: +List<U32> & Slice<I16> <- load(I16, I16.dtype(), "i2.npy")
    done("i2", Npy.save(I16, I16.dtype(), "out_i2.npy", [3], frozen(I16, i2)))
    i4: +List<U32> & Slice<I32> <- load(I32, I32.dtype(), "i4.npy")
    done("i4", Npy.save(I32, I32.dtype(), "out_i4.npy", [3], frozen(I32, i4)))
    u8: +List<U32> & Slice<U64> <- load(U64, U64.dtype(), "u8.npy")
    done("u8", Npy.save(U64, U64.dtype(), "out_u8.npy", [3], frozen(U64, u8)))
    f8: +List<U32> & Slice<F64> <- load(F64, F64.dtype(), "f8_scalar.npy")
    done("f8", Npy.save(F64, F64.dtype(), "out_f8_scalar.npy", [], frozen(F64, f8)))
    matrix: Tile<F32> <- IO.try(Tile<F32>, Npy.load_tile(F32, F32.dtype(), "f4.npy"))
    Tile<F32> <- Report.done(Tile<F32>, "f4", Npy.save_tile(F32, F32.dtype(), "out_f4.npy", matrix))

    wide: +List<U32> & Slice<U8> <- load(U8, U8.dtype(), "u1_fortran_wide.npy")
    +wide = frozen(U8, wide)
    done("wide", Raw.save(U8, U8.dtype(), "wide.raw", wide))
    done("colour", Png.save("colour.png", [35, 74, 3], wide))
    done("misfit", Png.save("colour.png", [35, 74], wide))
    (_, rest) = Slice.split_at(U8, Slice.thaw(U8, wide), 65)
    (letters, _) = Slice.split_at(U8, rest, 6)
    +letters = Slice.freeze(U8, letters)
    Raw.write_output(U8, U8.dtype(), letters)
    IO.print("")
    done("far", Raw.save_range(U8, U8.dtype(), "sparse", 5000000001u64, letters))
    Report.result(U64, U64.show, "size", Raw.size("sparse"))
    words("range", Raw.load_range(U32, U32.dtype(), "sparse", 4999999998u64, 2))
    words("past", Raw.load_range(U32, U32.dtype(), "sparse", 5000000000u64, 2))
    words("ragged", Raw.load(U32, U32.dtype(), "wide.raw"))
    # A write gives way like any other file effect, when there is another computation.
    IO.spawn(Unit, IO.print("meanwhile"))
    Tile<U8> <- Report.done(Tile<U8>, "grey", Png.save_tile("grey.png", Tile.from_slice(U8, Slice.thaw(U8, letters), 2, 3)))
    input()
    input()
    input()

#|npy: [3] [0, 1, 255]
#|npy: [1] [9]
#|npy: [2, 3] [0, 1, 258, 3, 4, 65535]
#|npy: [3] [0, 1, 4294967295]
#|npy: [2, 3, 4] [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23]
#|npy: [3] [-9223372036854775808, -1, 1099511627776]
#|shaped: [0, 1, 4294967295]
#|misshapen: 22 u4_fortran_big.npy: expected the shape [any, 3, 5], found [2, 3, 4]
#|i2: ok
#|i4: ok
#|u8: ok
#|f8: ok
#|f4: ok
#|wide: ok
#|colour: ok
#|misfit: 22 colour.png: expected 2590 cells, for the shape [35, 74], found a slice of 7770
#|ABCDEF
#|far: ok
#|size: 5000000007
#|range: [1090519040, 1162101570]
#|past: 61 sparse: expected 8 bytes from offset 5000000000, for 2 cells of U32, found 7
#|ragged: 61 wide.raw: expected whole cells of U32, of 4 bytes each, found 7770 bytes
#|meanwhile
#|grey: ok
#|input: [48, 49, 50, 51, 52, 53, 54]
#|input: [55, 56, 57]
#|input: the end
