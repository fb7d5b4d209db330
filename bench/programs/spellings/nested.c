// The job of nested.bend.
#include "../twin.h"
#ifndef SIZE
#define SIZE 1000
#endif
enum { S = SIZE, ROUNDS = 4000 };

int main(void) {
  u32 *m = allocate(sizeof(u32) * S * S), *x = allocate(sizeof(u32) * S), *y = allocate(sizeof(u32) * S), total = 0;
  for (u32 i = 0; i < S * S; i++) m[i] = noise(i);
  for (u32 i = 0; i < S; i++) x[i] = noise(i);
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp parallel for
    for (size_t i = 0; i < S; i++) {
      u32 sum = 0;
      for (size_t j = 0; j < S; j++) sum += x[j] * m[i * S + j];
      y[i] = sum + (u32)i;
    }
    u32 *old = x;
    x = y, y = old;
  }
  for (u32 i = 0; i < S; i++) total += x[i];
  printf("%u\n", total);
}
