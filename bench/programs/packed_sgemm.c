// The job of packed.bend, given to a BLAS library.
#include "twin.h"
#ifndef SIZE
#define SIZE 2304
#endif
enum { ROW_MAJOR = 101, AS_IT_IS = 111 };

void cblas_sgemm(int order, int a_form, int b_form, int rows, int columns, int terms, float scale, const float *a,
                 int a_stride, const float *b, int b_stride, float keep, float *c, int c_stride);

static float *matrix(u32 seed) {
  float *m = allocate(sizeof(float) * SIZE * SIZE);
#pragma omp parallel for
  for (u32 i = 0; i < SIZE * SIZE; i++) m[i] = (float)(noise(seed + i) >> 29);
  return m;
}

int main(void) {
  float *a = matrix(1), *b = matrix(1000003), *c = allocate(sizeof(float) * SIZE * SIZE);
  cblas_sgemm(ROW_MAJOR, AS_IT_IS, AS_IT_IS, SIZE, SIZE, SIZE, 1, a, SIZE, b, SIZE, 0, c, SIZE);
  printf("%u\n", digest_floats(c, SIZE * SIZE));
}
