// What the twins of this folder share.
#include "../twin.h"
#include <math.h>

// In [0, 1), and exact.
static inline float unit(u32 i) { return (float)(noise(i) >> 22) / 1024.0f; }

static inline float *units(size_t count, u32 seed) {
  float *cells = allocate(4 * count);
#pragma omp parallel for
  for (size_t i = 0; i < count; i++) cells[i] = unit((u32)i + seed);
  return cells;
}

static inline u32 digest(const float *cells, size_t count) {
  u32 sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (size_t i = 0; i < count; i++) sum += bits_of(cells[i]) * (2 * (u32)i + 1);
  return sum;
}
