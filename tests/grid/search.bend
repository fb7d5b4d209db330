# Short loops over cells that only the host has, and then a `while` on a value of the device.
import Base
import ./common.bend as Common

@kernel
def work(count: U32) -> List<U32>:
  text, matches = fill(0, count + 2), 0
  for i in 0..count + 2:
    text[i] = Common.mix(i) >> 31
  for i in 0..count:
    if all(text[i..i + 2] == text[count..]): matches += 1
  cells, rounds = [Common.mix(i) for i in 0..5000], 0
  while max(cells) >> (32 - count % 32) > 0:
    cells >>= 1
    rounds += 1
  return [matches, rounds]

def main() -> IO(Unit):
  Common.run(~(count => work(count)))
