// The job of packed.bend, with the block of sums written as vectors and the bands shared among the threads.
#include "twin.h"
#ifndef SIZE
#define SIZE 2304
#endif
enum { BAND = 64, TERMS = 256 };
typedef float Lanes __attribute__((vector_size(32), aligned(4)));

static float *matrix(u32 seed) {
  float *m = allocate(sizeof(float) * SIZE * SIZE);
#pragma omp parallel for
  for (u32 i = 0; i < SIZE * SIZE; i++) m[i] = (float)(noise(seed + i) >> 29);
  return m;
}

// Panels of `lanes` rows or columns, whose cells lie `across` apart, and `along` from one term to the next.
static inline float *pack(float *m, size_t lanes, size_t across, size_t along) {
  float *panels = allocate(sizeof(float) * SIZE * SIZE);
#pragma omp parallel for
  for (size_t first = 0; first < SIZE; first += lanes)
    for (size_t k = 0; k < SIZE; k++)
      for (size_t lane = 0; lane < lanes; lane++)
        panels[first * SIZE + k * lanes + lane] = m[(first + lane) * across + k * along];
  munmap(m, sizeof(float) * SIZE * SIZE);
  return panels;
}

static void multiply(const float *a, const Lanes *b, float *c) {
  Lanes sums[4][2] = {0};
  for (size_t k = 0; k < TERMS; k++)
    for (size_t i = 0; i < 4; i++)
      for (size_t j = 0; j < 2; j++) sums[i][j] += a[4 * k + i] * b[2 * k + j];
  for (size_t i = 0; i < 4; i++)
    for (size_t j = 0; j < 2; j++) ((Lanes *)(c + i * SIZE))[j] += sums[i][j];
}

int main(void) {
  float *a = pack(matrix(1), 4, SIZE, 1), *b = pack(matrix(1000003), 16, 1, SIZE);
  float *c = allocate(sizeof(float) * SIZE * SIZE);
#pragma omp parallel for schedule(dynamic)
  for (size_t top = 0; top < SIZE; top += BAND)
    for (size_t k = 0; k < SIZE; k += TERMS)
      for (size_t j = 0; j < SIZE; j += 16)
        for (size_t i = top; i < top + BAND; i += 4)
          multiply(a + i * SIZE + 4 * k, (const Lanes *)(b + j * SIZE + 16 * k), c + i * SIZE + j);
  printf("%u\n", digest_floats(c, SIZE * SIZE));
}
