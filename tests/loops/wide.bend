# Quotients and remainders of a `U64` that rises, across its own wrap and that of the `U32` that it is made of.
import Base

@kernel
def mixed(first: U64, from: U32, by: U64) -> U64:
  total = U64(0)
  for i in 0..300:
    number = first + U64(from + 2 * i) * 3
    total += U64.div(number, by) * 7 + U64.mod(number, by) * U64(i + 1)
  return total

@kernel
def main() -> List<&2, U64>:
  totals: List<&2, U64> = []
  for first in [U64(5), 18446744073709551000]:
    for from in [0, 4294967001]:
      for by in [U64(0), 1, 97, 4294967297, 18446744073709551615]:
        totals = mixed(first, from, by) <> totals
  return totals
