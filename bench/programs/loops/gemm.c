// The job of gemm.bend.
#include "units.h"
#ifndef SIZE
#define SIZE 2100
#endif
enum { N = SIZE, K = 1900, M = 2300 };

int main(void) {
  const float *a = units(N * K, 1), *b = units(K * M, 7000003);
  float *c = allocate(4 * N * M);
#pragma omp parallel for
  for (size_t i = 0; i < N; i++)
    for (size_t k = 0; k < K; k++) {
#pragma omp simd
      for (size_t j = 0; j < M; j++) c[i * M + j] = fmaf(a[i * K + k], b[k * M + j], c[i * M + j]);
    }
  printf("%u\n", digest(c, N * M));
}
