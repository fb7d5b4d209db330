// The job of kmeans.bend.
#include "units.h"
#ifndef SIZE
#define SIZE 400000
#endif
enum { N = SIZE, D = 24, K = 40 };

int main(void) {
  int *points = allocate(4 * N * D), centres[K * D];
#pragma omp parallel for
  for (u32 i = 0; i < N * D; i++) points[i] = noise(i) >> 22;
  memcpy(centres, points, sizeof centres);
  for (int round = 0; round < 12; round++) {
    int counts[K] = {0}, totals[K * D] = {0};
#pragma omp parallel for reduction(+ : counts, totals)
    for (size_t i = 0; i < N; i++) {
      const int *p = points + i * D;
      int best = 0, least = INT32_MAX;
      for (int c = 0; c < K; c++) {
        int sum = 0;
#pragma GCC unroll 1
        for (int d = 0; d < D; d++) sum += (p[d] - centres[c * D + d]) * (p[d] - centres[c * D + d]);
        if (sum < least) least = sum, best = c;
      }
      counts[best]++;
      for (int d = 0; d < D; d++) totals[best * D + d] += p[d];
    }
    for (int at = 0; at < K * D; at++) centres[at] = totals[at] / (counts[at / D] > 1 ? counts[at / D] : 1);
  }
  u32 sum = 0;
  for (u32 at = 0; at < K * D; at++) sum += (u32)centres[at] * (2 * at + 1);
  printf("%u\n", sum);
}
