# A round is a sum of floats, whose bits depend on the bracketing.
import Base
import ./common.bend as Common

def read(salt: U32, xs: Frozen<U32>) -> U32:
  F32.bits(Frozen.reduce(~U32, ~F32, ~U32, ~(salt => _ => x => I32.to_f32(U32.to_i32(x .^. salt))), ~F32.add, salt, xs))

def main() -> IO(Unit):
  Common.run(~(rounds => Common.read_rounds(~(salt => xs => read(salt, xs)), rounds)))
