# A round is one histogram by a fork tree, whose leaves count into rows of their own.
import Base
import ./common.bend as Common
import ../../programs/histogram.bend as Histogram

def work(rounds: Nat) -> U32:
  keys = Array.tabulate(~U32, ~Unit, ~(_ => i => Common.noise(i)), Unit{}, Histogram.size())
  Histogram.repeat(rounds, 1, Array.freeze(U32, keys), 0)

def main() -> IO(Unit):
  Common.run(~(rounds => work(rounds)))
