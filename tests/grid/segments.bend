# An ordered reduction by segments of the argument's length, or none if that is zero. The cells have a second
# reader, so that they are stored.
import Base
import ./common.bend as Common

def by_segments(length: U32, +xs: FrozenSlice<U32>) -> U32:
  match length:
    case 0: 0
    case some: Common.digest(Slice.freeze(U32, FrozenSlice.reduce_segments(~U32, ~U32, ~Unit, ~(_ => _ => x => x),
      ~(a => b => Common.tangle(a, b)), Unit{}, xs, some)))

def work(length: U32) -> List<U32>:
  +xs = Common.mixed(300007)
  [by_segments(length, xs) .^. Common.digest(xs)]

def main() -> IO(Unit):
  Common.run(~(length => work(length)))
