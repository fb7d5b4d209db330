# An ordered reduction by segments of the argument's length, or none if that is zero.
import Base
import ./common.bend as Common

def by_segments(length: U32, +xs: FrozenSlice<U32>) -> U32:
  match length:
    case 0: Common.digest(xs)
    case some: Common.digest(Slice.freeze(U32, FrozenSlice.reduce_segments(~U32, ~U32, ~Unit, ~(_ => _ => x => x),
      ~(a => b => Common.tangle(a, b)), Unit{}, xs, some)))

def main() -> IO(Unit):
  Common.run(~(length => [by_segments(length, Common.mixed(300007))]))
