// The job of heat.bend.
#include "units.h"
#ifndef SIZE
#define SIZE 3000
#endif
enum { R = SIZE, C = 4100 };

static void step(const float *restrict old, float *restrict new) {
#pragma omp parallel for
  for (size_t i = 1; i < R - 1; i++)
#pragma omp simd
    for (size_t at = i * C + 1; at < i * C + C - 1; at++)
      new[at] = 0.25f * (old[at - C] + old[at + C] + old[at - 1] + old[at + 1]);
}

int main(void) {
  float *now = units(R * C, 0), *next = units(R * C, 0);
  for (int pass = 0; pass < 50; pass++) step(now, next), step(next, now);
  printf("%u\n", digest(now, R * C));
}
