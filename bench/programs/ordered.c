// The job of ordered.bend, with the same brackets: a range splits at the largest power of two below its length.
// A whole block is reduced level by level, which vectorises, and the blocks are shared among the threads.
#include "twin.h"
#ifndef SIZE
#define SIZE 10000000
#endif
enum { BLOCK = 1024, BLOCKS = (SIZE + BLOCK - 1) / BLOCK, ROUNDS = 100 };

typedef struct {
  float scale, shift;
} Affine;

static Affine step(float rate, float cell) { return (Affine){1 + rate * cell, cell}; }

static Affine then(Affine first, Affine second) {
  return (Affine){first.scale * second.scale, first.shift * second.scale + second.shift};
}

static Affine reduce(const Affine *maps, size_t length) {
  if (length == 1) return *maps;
  size_t half = (size_t)1 << (63 - __builtin_clzll(length - 1));
  return then(reduce(maps, half), reduce(maps + half, length - half));
}

static Affine reduce_block(float rate, const float *cells) {
  float scales[BLOCK], shifts[BLOCK];
  for (size_t i = 0; i < BLOCK / 2; i++) {
    Affine pair = then(step(rate, cells[2 * i]), step(rate, cells[2 * i + 1]));
    scales[BLOCK / 2 + i] = pair.scale;
    shifts[BLOCK / 2 + i] = pair.shift;
  }
#pragma GCC unroll 16
  for (size_t level = BLOCK / 4; level > 0; level /= 2)
    for (size_t i = level; i < 2 * level; i++) {
      Affine pair = then((Affine){scales[2 * i], shifts[2 * i]}, (Affine){scales[2 * i + 1], shifts[2 * i + 1]});
      scales[i] = pair.scale;
      shifts[i] = pair.shift;
    }
  return (Affine){scales[1], shifts[1]};
}

int main(void) {
  float *cells = allocate(sizeof(float) * SIZE), rate = 0.0001f;
  Affine *blocks = allocate(sizeof(Affine) * BLOCKS), rest[BLOCK];
#pragma omp parallel for
  for (size_t i = 0; i < SIZE; i++) cells[i] = (float)(noise(1 + i) >> 22) / 1024 - 0.5f;
  u32 digest = 0;
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for
    for (size_t block = 0; block < SIZE / BLOCK; block++) blocks[block] = reduce_block(rate, cells + block * BLOCK);
    for (size_t i = 0; i < SIZE % BLOCK; i++) rest[i] = step(rate, cells[SIZE - SIZE % BLOCK + i]);
    if (SIZE % BLOCK) blocks[BLOCKS - 1] = reduce(rest, SIZE % BLOCK);
    Affine whole = reduce(blocks, BLOCKS);
    digest = digest * 31 + bits_of(whole.scale) + bits_of(whole.shift);
    rate += 0.000001f;
  }
  printf("%u\n", digest);
}
