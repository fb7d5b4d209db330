# A round is a reduction whose operator commutes.
import Base
import ./common.bend as Common

def read(salt: U32, xs: Frozen<U32>) -> U32:
  Frozen.reduce(~U32, ~U32, ~U32, ~(salt => _ => x => x .^. salt), ~U32.add, salt, xs)

def main() -> IO(Unit):
  Common.run(~(rounds => Common.read_rounds(~(salt => xs => read(salt, xs)), rounds)))
