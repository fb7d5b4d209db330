// The job of fork_sum.bend: the same recursion, with tasks down to a cut-off.
#include <stdint.h>
#include <stdio.h>
#ifndef SIZE
#define SIZE 24
#endif
enum { CUT_OFF = 18 };
typedef uint32_t u32;

static u32 fork_sum(int depth, u32 index) {
  return depth == 0 ? index : fork_sum(depth - 1, index * 2) + fork_sum(depth - 1, index * 2 + 1);
}

static u32 spread(int depth, u32 index) {
  if (depth <= CUT_OFF) return fork_sum(depth, index);
  u32 left, right;
#pragma omp task shared(left)
  left = spread(depth - 1, index * 2);
  right = spread(depth - 1, index * 2 + 1);
#pragma omp taskwait
  return left + right;
}

int main(void) {
  u32 total;
#pragma omp parallel
#pragma omp single
  total = spread(SIZE, 0);
  printf("%u\n", total & 0xFFFFFF);
}
