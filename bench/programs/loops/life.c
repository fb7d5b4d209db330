// The job of life.bend.
#include "units.h"
#ifndef SIZE
#define SIZE 2000
#endif
enum { R = SIZE, C = 3000 };

static inline u8 fate(const u8 *up, const u8 *row, const u8 *down, long left, long j, long right) {
  u8 around = up[left] + up[j] + up[right] + row[left] + row[right] + down[left] + down[j] + down[right];
  return (around == 3) | ((around == 2) & (row[j] == 1));
}

static void step(const u8 *old, u8 *new) {
#pragma omp parallel for
  for (long i = 0; i < R; i++) {
    const u8 *up = old + (i + R - 1) % R * C, *row = old + i * C, *down = old + (i + 1) % R * C;
    u8 *out = new + i * C;
    out[0] = fate(up, row, down, C - 1, 0, 1), out[C - 1] = fate(up, row, down, C - 2, C - 1, 0);
#pragma omp simd
    for (long j = 1; j < C - 1; j++) out[j] = fate(up, row, down, j - 1, j, j + 1);
  }
}

int main(void) {
  u8 *a = allocate(R * C), *b = allocate(R * C);
  u32 sum = 0;
  for (u32 at = 0; at < R * C; at++) a[at] = noise(at) >> 31;
  for (int pass = 0; pass < 300; pass++) step(a, b), step(b, a);
  for (u32 at = 0; at < R * C; at++) sum += a[at] * (2 * at + 1);
  printf("%u\n", sum);
}
