# A round is one bulk histogram, of 256 bins.
import Base
import ./common.bend as Common

type Keys is Data:
  Keys{salt: U32, cells: Frozen<U32>}

def deposit(keys: Keys, i: U32) -> U32 & U32:
  Keys{salt, cells} = keys
  ((Frozen.get(U32, cells, i) * salt) >> 24n, 1)

def read(salt: U32, +xs: Frozen<U32>) -> U32:
  keys = {Keys{salt, xs} : Keys}
  Common.digest(Array.histogram(~U32, ~Keys, ~deposit, ~U32.add, keys, Frozen.size(U32, xs), Array.new(U32, 8n, 0)))

def main() -> IO(Unit):
  Common.run(~(rounds => Common.read_rounds(~(salt => xs => read(salt, xs)), rounds)))
