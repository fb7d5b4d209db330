// The job of chain.bend.
#include "../twin.h"
#ifndef SIZE
#define SIZE 50000000
#endif

int main(void) {
  u32 salt = 1;
  for (int round = 0; round < 30; round++) {
    u32 sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (u32 i = 0; i < SIZE; i++) sum += noise(i + salt) >> 3 ^ (i + salt);
    salt = sum;
  }
  printf("%u\n", salt);
}
