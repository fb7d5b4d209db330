// The job of edit_distance.bend, with the pairs shared among the threads.
#include "twin.h"
#ifndef SIZE
#define SIZE 5000
#endif
enum { PAIRS = 16 };

static u32 min(u32 a, u32 b) { return a < b ? a : b; }

static void spell(u8 *letters, u32 number) {
  for (u32 i = 0; i < SIZE; i++) letters[i] = noise(number * SIZE + i) >> 30;
}

static u32 distance(const u8 *restrict a, const u8 *restrict b) {
  u32 row[SIZE];
  for (u32 j = 0; j < SIZE; j++) row[j] = j + 1;
  for (u32 i = 0; i < SIZE; i++) {
    u32 diagonal = i, before = i + 1;
    for (size_t j = 0; j < SIZE; j++) {
      u32 above = row[j];
      before = row[j] = min(min(diagonal + (a[i] != b[j]), above + 1), before + 1);
      diagonal = above;
    }
  }
  return row[SIZE - 1];
}

int main(void) {
  u32 total = 0;
#pragma omp parallel for reduction(+ : total)
  for (u32 pair = 0; pair < PAIRS; pair++) {
    u8 a[SIZE], b[SIZE];
    spell(a, 2 * pair);
    spell(b, 2 * pair + 1);
    total += distance(a, b) * (pair + 1);
  }
  printf("%u\n", total);
}
