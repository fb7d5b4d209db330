# An argument is evaluated even if the callee ignores it.
import Base

def main() -> Nat:
  Bool.pick(Nat, True{}, 1n, Nat.pow(2n, 48n))

#!bend: a Nat past the largest immediate 2^48-1
