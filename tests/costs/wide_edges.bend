# Numbers on both sides of what fits in a term keep their bits in a list.
import Base

@kernel
def changed(float: F64, word: U64) -> U32:
  count = 0
  for x in List.reverse(List.replicate(F64, 2n, float)):
    count += U32(bits(x) != bits(float))
  for x in List.reverse(List.replicate(I64, 2n, I64(word))):
    count += U32(U64(x) != word)
  for x in List.reverse(List.replicate(U64, 2n, word)):
    count += U32(x != word)
  return count

@kernel
def main() -> U32:
  count, power = 0, 5e-324f64
  for exponent in 0..2100:
    word = U64(1) << exponent % 64
    count += changed(power, word) + changed(-power, 0 - word) + changed(power * 0, word - 1)
    count += changed(power * 1.9999999999999998, 0 - word - 1) + changed(-power * 0, bits(power))
    power *= 2
  return count

#|0
