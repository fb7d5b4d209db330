# Adds the numbers of 30,000 keys into as many bins as each argument says.
import Base
import ./common.bend as Common

def deposit(bins: U32, +i: U32) -> U32 & U32:
  (Common.mix(i) % bins, i)

def work(+bins: U32) -> List<U32>:
  counts = Slice.histogram(~U32, ~U32, ~(bins => i => deposit(bins, i)), ~U32.add, bins, 30000,
    Slice.new(U32, bins, 5))
  [Common.digest(Slice.freeze(U32, counts))]

def main() -> IO(Unit):
  Common.run(~(bins => work(bins)))
