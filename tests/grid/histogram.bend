# Adds the numbers of 30,000 keys into as many bins as each argument says.
import Base
import ./common.bend as Common

def deposit(+i: U32) -> U32 & U32:
  (Common.mix(i), i)

def work(bins: U32) -> List<U32>:
  counts = Slice.histogram(~U32, ~Unit, ~(_ => i => deposit(i)), ~U32.add, Unit{}, 30000, Slice.new(U32, bins, 5))
  [Common.digest(Slice.freeze(U32, counts))]

def main() -> IO(Unit):
  Common.run(~(bins => work(bins)))
