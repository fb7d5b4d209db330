# Blurs a grey picture, finds its edges with Sobel's filters, and equalises their histogram, into `edges.png`.
import Base

@kernel
def filter(image: &Tile<F32>, down: List<&2, F32>, across: List<&2, F32>) -> Tile<F32>:
  (rows, columns), a, b = shape(image), from_list(down), from_list(across)
  return [sum(a[k] * b[l] * image[clamp(i, I32(k) - 1, rows), clamp(j, I32(l) - 1, columns)] for k in 0..3, l in 0..3)
    for i in 0..rows, j in 0..columns]

@kernel
def main() -> IO(Unit):
  grey: Tile<U8> <- IO.try(Npy.read("data/picture.npy"))
  (rows, columns), blurred = shape(grey), filter(F32(grey), [1, 2, 1], [1, 2, 1]) / 16
  x, y = filter(blurred, [1, 2, 1], [-1, 0, 1]), filter(blurred, [-1, 0, 1], [1, 2, 1])
  edges, counts = freeze(U8(reshape(sqrt(x * x + y * y), rows * columns))), fill(U64(0), 256)
  parallel for i in 0..len(edges): counts[U32(edges[i])] += 1
  below = scan((a, b) => a + b, counts)
  even = [U8(255 * below[U32(level)] / below[255]) for level in edges]
  IO.try(Png.write("edges.png", reshape(even, rows, columns)))
  pixels = F64(len(even))
  IO.print(f"the mean level goes from {sum(F64(edges)) / pixels:.2f} to {sum(F64(even)) / pixels:.2f}")

#|the mean level goes from 22.54 to 133.01
