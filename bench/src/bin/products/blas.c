// The rounds of products.bend, given to a BLAS library. `CELL` is the type, and `GEMM` the library's function for it.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#ifndef CELL
#define CELL float
#define GEMM cblas_sgemm
#endif
enum { ROW_MAJOR = 101, AS_IT_IS = 111 };

void GEMM(int order, int a_form, int b_form, int rows, int columns, int terms, CELL scale, const CELL *a, int a_stride,
          const CELL *b, int b_stride, CELL keep, CELL *c, int c_stride);

static CELL *matrix(int rows, int columns, uint32_t seed) {
  CELL *cells = calloc((size_t)rows * columns, sizeof(CELL));
  for (int i = 0; i < rows * columns; i++) cells[i] = (CELL)((i + seed) * 2654435761u >> 29);
  return cells;
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

int main(int count, char **words) {
  if (count != 5) return 2;
  int sizes[4];
  for (int i = 0; i < 4; i++) sizes[i] = (int)strtol(words[i + 1], NULL, 10);
  int n = sizes[0], depth = sizes[1], m = sizes[2];
  CELL *a = matrix(n, depth, 1), *b = matrix(depth, m, 1000003), *c = matrix(n, m, 0);
  uint32_t digest = 0;
  double start = milliseconds();
  for (int round = 0; round < sizes[3]; round++) {
    a[0] = (CELL)(round % 8);
    GEMM(ROW_MAJOR, AS_IT_IS, AS_IT_IS, n, m, depth, 1, a, depth, b, m, 0, c, m);
    digest = 31 * digest + (uint32_t)c[0];
    for (int j = 0; j < m; j++) digest += (uint32_t)c[(n - 1) * m + j];
  }
  printf("%u %.0f OpenBLAS\n", digest, milliseconds() - start);
  free(a), free(b), free(c);
}
