import Base
import ./modules/Parts.bend as Parts

@in_place
def main() -> List<&2, U32>:
  (x, y) = Parts.cut(Slice.new(U32, 3, 0))
  Slice.to_list(U32, Parts.glue(x, Slice.set(U32, y, 0, 1)))

#= cells_copied: 0
#|[0, 1, 0]
