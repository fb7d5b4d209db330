# Random numbers that are a function of a seed and a position, so the same on any number of threads.
# The generator is Philox4x32-10, with the seed as its key and the position as its counter.

law Random.bits:
  for seed: U64
  for i: U64
  U32

# From 0 up to but not including 1: the top 24 of the same bits.
law Random.uniform:
  for seed: U64
  for i: U64
  F32

# With mean 0 and variance 1, and independent of the other two.
law Random.normal:
  for seed: U64
  for i: U64
  F32
