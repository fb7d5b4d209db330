// The job of queens.bend: bit masks, with the first two rows shared among the threads.
#include "twin.h"
#ifndef SIZE
#define SIZE 15
#endif
enum { BOARD = (1 << SIZE) - 1 };

static u32 solutions(u32 columns, u32 rising, u32 falling) {
  if (columns == BOARD) return 1;
  u32 total = 0;
  for (u32 free = BOARD & ~(columns | rising | falling); free; free &= free - 1) {
    u32 queen = free & -free;
    total += solutions(columns | queen, (rising | queen) << 1, (falling | queen) >> 1);
  }
  return total;
}

int main(void) {
  u32 total = 0;
#pragma omp parallel for collapse(2) schedule(dynamic) reduction(+ : total)
  for (int i = 0; i < SIZE; i++)
    for (int j = 0; j < SIZE; j++) {
      u32 first = 1u << i, second = 1u << j;
      if (second & (first | first << 1 | first >> 1)) continue;
      total += solutions(first | second, (first << 1 | second) << 1, (first >> 1 | second) >> 1);
    }
  printf("%u\n", total);
}
