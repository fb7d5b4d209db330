// Follows a translated program, and prints its result for each seed.

#include <stdio.h>

int main(void) {
  for (u32 seed = 0; seed < SEEDS; seed++) printf("%llu\n", run(seed));
  return 0;
}
