# Runs in a copy of the folder `numpy`, to which `formats.rs` has added some damaged files.
import Base

@kernel
def report(~T: Type, ~text: T -> String, read: IO(Result<&1, &1, U32 & String, T>)) -> IO(Unit):
  outcome <- read
  match outcome:
    case Done{value}: IO.print(text(value))
    case Fail{(errno, reason)}: IO.print(f"{errno} {reason}")

@kernel
def floats(read: IO(Result<&1, &1, U32 & String, Slice<F32>>)) -> IO(Unit):
  report(v => show(v), read)

@kernel
def table(read: IO(Result<&1, &1, U32 & String, Tile<U16>>)) -> IO(Unit):
  report(v => show(v), read)

@kernel
def cube(read: IO(Result<&1, &1, U32 & String, Tensor<U8, 3n>>)) -> IO(Unit):
  report(v => show(v), read)

@kernel
def done(write: IO(Result<&1, &1, U32 & String, Unit>)) -> IO(Unit):
  report(_ => "written", write)

@kernel
def reads() -> IO(Unit):
  floats(Npy.read("f2.npy"))
  floats(Npy.read("i8_big.npy"))
  floats(Npy.read("u4.npy"))
  floats(Npy.read("f4.npy"))
  table(Npy.read("u2_fortran_big.npy"))
  cube(Npy.read("u4_fortran_big.npy"))
  cube(Npz.read("packed.npz", "cube"))
  floats(Npz.read("packed.npz", "text"))
  floats(Npz.read("archive.npz", "mask"))
  floats(Npz.read("archive.npz", "label"))
  floats(Safetensors.read("model.safetensors", "labels"))
  floats(Safetensors.read("model.safetensors", "tenth"))
  floats(Safetensors.read("brain.safetensors", "w"))
  table(Csv.read("table.csv"))
  table(Png.read("deep.png"))
  cube(Png.read("deep.png"))
  cube(Png.read("palette.png"))
  table(Png.read("palette.png"))
  for name in ["cut", "flipped", "bomb"]: floats(Npz.read(f"{name}.npz", "mask"))
  for name in ["cut", "long", "lying", "pointer"]: floats(Safetensors.read(f"{name}.safetensors", "labels"))
  for name in ["cut", "bomb"]: cube(Png.read(f"{name}.png"))

@kernel
def writes() -> IO(Unit):
  large, m = [F32(i) / 8 for i in 0..100000], [U16(1000 * i + j) for i in 0..3, j in 0..2]
  tensors = [Named.new("m", transpose(m)), Named.new("large", large), Named.new("none", [I64(i) for i in 0..0])]
  done(Npz.write("out.npz", tensors))
  done(Safetensors.write("out.safetensors", tensors))
  done(Npz.write("out.npz", [Named.new("m", m), Named.new("m", m)]))
  done(Npy.write("out.npy", m[1..]))
  IO.try(Npy.write("mask.npy", m > 1000))
  mask: Tile<Bool> <- IO.try(Npy.read("mask.npy"))
  assert sum(U32(mask)) == 3 && mask[1, 1] && !mask[1, 0]
  done(Png.write("out.png", m))
  done(Csv.write("out.csv", ["a, b", "c"], F64(m) / 3))
  table(Npz.read("out.npz", "m"))
  table(Png.read("out.png"))
  floats(Csv.read_columns("out.csv", ["a, b"]))
  # It is mapped, and a write to it must not reach the file.
  mapped: Slice<F32> <- IO.try(Safetensors.read("out.safetensors", "large"))
  mapped[5..] = 0
  archive: Archive<F32> <- IO.try(Safetensors.read_all("out.safetensors"))
  same: &Slice<F32> = Archive.get(archive, "large")
  turned: &Tile<F32> = Archive.get(archive, "m")
  IO.print(f"{Archive.names(archive)} {Archive.has(archive, "n")} {sum(mapped)} {all(same == large)} {turned}")

@kernel
def main() -> IO(Unit):
  reads()
  writes()
  archive <- IO.try(Npz.read_all(F64.dtype(), "archive.npz"))
  tenth: &Slice<F64> = Archive.get(archive, "tenth")
  IO.print(show(tenth))

#|[0.099975586, -65504, 5.9604645e-8, inf]
#|[-9223372000000000000, -1, 1099511600000]
#|22 u4.npy: expected cells of F32 (NumPy's f4), found U32 (NumPy's u4), whose 4294967295 would change
#|22 f4.npy: expected rank 1, found the shape [2, 3]
#|[[0, 1, 258], [3, 4, 65535]]
#|[[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]], [[12, 13, 14, 15], [16, 17, 18, 19], [20, 21, 22, 23]]]
#|[[[0, 1, 2, 3], [4, 5, 6, 7], [8, 9, 10, 11]], [[12, 13, 14, 15], [16, 17, 18, 19], [20, 21, 22, 23]]]
#|22 packed.npz: `text`: expected an array of real numbers, found NumPy's U1, which Bend lacks: convert it with `astype`
#|[1, 0]
#|126 archive.npz: expected an array named `label`, found `labels`, `x`, `mask`, `tenth`
#|[3, -1]
#|22 model.safetensors: `tenth`: expected cells of F32 (NumPy's f4), found F64 (NumPy's f8), whose 0.1 would change
#|[1.5, -1.2676506e+30]
#|[[1, 2], [3, 4]]
#|[[1, 258, 65535]]
#|22 deep.png: expected cells of U8 (NumPy's u1), found U16 (NumPy's u2), whose 258 would change
#|[[[255, 0, 0], [0, 0, 255]]]
#|22 palette.png: expected rank 2, found the shape [1, 2, 3]
#|74 cut.npz: expected a whole .npz file, found a fault: invalid Zip archive: Could not find EOCD
#|74 flipped.npz: `mask`: Invalid checksum
#|27 bomb.npz: expected a file that expands to at most 1 GiB, or 100 times its size, found 998 bytes that expand to 3221225472: save it without compression
#|61 cut.safetensors: expected 16 bytes of cells after the header, found 15
#|61 long.safetensors: expected 100000007 bytes of header, found 288
#|74 lying.safetensors: expected a header that describes the tensors, found a fault: invalid shape, data type, or offset for tensor
#|74 pointer.safetensors: expected a safetensors file, found a pointer of Git LFS: run `git lfs pull`
#|61 cut.png: expected a whole PNG file, found one that ends too soon
#|27 bomb.png: expected a file that expands to at most 1 GiB, or 100 times its size, found 59 bytes that expand to 2500000000: save it without compression
#|written
#|written
#|22 out.npz: expected different names, found `m` twice
#|written
#|written
#|written
#|[[0, 1000, 2000], [1, 1001, 2001]]
#|[[0, 1], [1000, 1001], [2000, 2001]]
#|[0, 333.33334, 666.6667]
#|[large, m, none] False 1.25 True [[0, 1000, 2000], [1, 1001, 2001]]
#|[0.1]
