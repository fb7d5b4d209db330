// Reads lines of a primitive's index and two operands, and prints each result.

#include "../../c/prelude.h"
#include "number.h"
#include <stdio.h>

int main(void) {
  u32 primitive;
  u64 a, b;
  while (scanf("%u %llu %llu", &primitive, &a, &b) == 3) printf("%llu\n", evaluate(primitive, a, b));
  return 0;
}
