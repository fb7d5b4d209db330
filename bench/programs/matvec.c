// The job of matvec.bend, with the rows shared among the threads. Each sum keeps the order of its terms.
#include "twin.h"
#ifndef SIZE
#define SIZE 50257
#endif
enum { WIDTH = 768, ROUNDS = 12 };

static float *random_floats(size_t length, u32 seed) {
  float *cells = allocate(length * sizeof(float));
#pragma omp parallel for
  for (size_t i = 0; i < length; i++) cells[i] = (float)(noise(seed + (u32)i) >> 22) / 1000.0f;
  return cells;
}

int main(void) {
  float *matrix = random_floats((size_t)SIZE * WIDTH, 1000003), *out = allocate(SIZE * sizeof(float));
  float *vectors = random_floats(ROUNDS * WIDTH, 0);
  u32 total = 0;
  for (size_t round = 0; round < ROUNDS; round++) {
#pragma omp parallel for
    for (size_t row = 0; row < SIZE; row++) {
      float sum = 0;
      for (size_t j = 0; j < WIDTH; j++) sum += matrix[row * WIDTH + j] * vectors[round * WIDTH + j];
      out[row] = sum;
    }
    total = total * 31 + digest_floats(out, SIZE);
  }
  printf("%u\n", total);
}
