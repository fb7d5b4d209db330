// The job of spmv.bend.
#include "units.h"
#ifndef SIZE
#define SIZE 500000
#endif
enum { N = SIZE };

int main(void) {
  u32 *ends = allocate(4 * N), count = 0;
  for (u32 i = 0; i < N; i++) ends[i] = count += 1 + (noise(i) >> 27);
  u32 *column = allocate(4ul * count);
  float *value = allocate(4ul * count), *x = units(N, 0), *y = allocate(4 * N);
#pragma omp parallel for
  for (u32 k = 0; k < count; k++) column[k] = (k / 17 + (noise(k) >> 20)) % N, value[k] = unit(k + 5) / 8;
  for (int round = 0; round < 60; round++) {
#pragma omp parallel for
    for (size_t i = 0; i < N; i++) {
      float total = 0.125f;
      for (size_t k = i > 0 ? ends[i - 1] : 0; k < ends[i]; k++) total += value[k] * x[column[k]];
      y[i] = total;
    }
    float *old = x;
    x = y, y = old;
  }
  printf("%u\n", digest(x, N));
}
