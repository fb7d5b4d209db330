// Reads lines of a primitive's index, how many operands it takes, and three, and prints each result.

#include "../../c/prelude.h"
#include "number.h"
#include <stdio.h>

int main(void) {
  u32 count, primitive;
  u64 a, b, c;
  while (scanf("%u %u %llu %llu %llu", &primitive, &count, &a, &b, &c) == 5) {
    printf("%llu\n", count == 3 ? evaluate_three(primitive, a, b, c) : evaluate(primitive, a, b));
  }
  return 0;
}
