// The job of tiled.bend: tiles of 16 rows and 192 columns, shared among the threads.
#include "twin.h"
#ifndef SIZE
#define SIZE 512
#endif
enum { INNER = 576, WIDTH = 1536, TILE_ROWS = 16, TILE_COLUMNS = 192, ROUNDS = 12 };

static float *random_floats(size_t length, u32 seed) {
  float *cells = allocate(length * sizeof(float));
#pragma omp parallel for
  for (size_t i = 0; i < length; i++) cells[i] = (float)(noise(seed + (u32)i) >> 22) / 1000.0f;
  return cells;
}

static void add_tile(size_t rows, const float *restrict a, const float *restrict b, float *restrict c) {
  for (size_t k = 0; k < INNER; k++)
    for (size_t i = 0; i < rows; i++)
      for (size_t j = 0; j < TILE_COLUMNS; j++) c[i * WIDTH + j] += a[i * INNER + k] * b[k * WIDTH + j];
}

int main(void) {
  float *a = random_floats(SIZE * INNER, 1), *b = random_floats(INNER * WIDTH, 1000003);
  float *c = allocate(sizeof(float) * SIZE * WIDTH);
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for collapse(2)
    for (size_t from = 0; from < WIDTH; from += TILE_COLUMNS)
      for (size_t top = 0; top < SIZE; top += TILE_ROWS)
        add_tile(SIZE - top < TILE_ROWS ? SIZE - top : TILE_ROWS, a + top * INNER, b + from, c + top * WIDTH + from);
  }
  printf("%u\n", digest_floats(c, SIZE * WIDTH));
}
