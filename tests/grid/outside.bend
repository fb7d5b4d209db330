# The last iteration of a map reads past a slice, by as many cells as the argument says.
import Base
import ./common.bend as Common

def shifted(xs: FrozenSlice<U32>, count: U32) -> Slice<U32>:
  Slice.tabulate(~U32, ~FrozenSlice<U32>, ~(xs => i => FrozenSlice.get(U32, xs, i + 1)), xs, count)

def work(beyond: U32) -> List<U32>:
  [Common.digest(Slice.freeze(U32, shifted(Common.mixed(5000), 4999 + beyond)))]

def main() -> IO(Unit):
  Common.run(~(beyond => work(beyond)))
