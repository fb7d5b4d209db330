# A round is one pass of the stencil.
import Base
import ./common.bend as Common
import ../../programs/stencil.bend as Stencil

def work(rounds: Nat) -> U32:
  Common.digest(Stencil.sweep(rounds, Stencil.fill(Stencil.levels(), 0, Stencil.cube()), Stencil.cube()))

def main() -> IO(Unit):
  Common.run(~(rounds => work(rounds)))
