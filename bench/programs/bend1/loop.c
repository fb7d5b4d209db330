// The job of loop.bend.
#include <stdint.h>
#include <stdio.h>
#ifndef SIZE
#define SIZE 5
#endif
typedef uint32_t u32;

int main(void) {
  u32 acc = 1;
  for (int round = 0; round < SIZE; round++)
    for (u32 left = 10000000; left-- > 0;) acc = (acc * 3) ^ left;
  printf("%u\n", acc & 0xFFFFFF);
}
