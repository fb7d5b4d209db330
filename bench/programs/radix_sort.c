// The job of radix_sort.bend, with the buckets dealt out to the threads as they come free.
#include "twin.h"
#ifndef SIZE
#define SIZE 40000000
#endif
enum { BUCKETS = 256 };

// Orders the keys by one byte, and leaves the end of each bucket in `places`.
static void pass(int shift, size_t length, const u32 *restrict keys, u32 *restrict out, u32 *restrict places) {
  memset(places, 0, BUCKETS * sizeof(u32));
  for (size_t i = 0; i < length; i++) places[keys[i] >> shift & 255]++;
  for (u32 bucket = 0, sum = 0; bucket < BUCKETS; bucket++) {
    u32 seen = places[bucket];
    places[bucket] = sum;
    sum += seen;
  }
  for (size_t i = 0; i < length; i++) out[places[keys[i] >> shift & 255]++] = keys[i];
}

int main(void) {
  u32 *keys = allocate(sizeof(u32) * SIZE), *dealt = allocate(sizeof(u32) * SIZE), ends[BUCKETS], digest = 0;
#pragma omp parallel for
  for (size_t i = 0; i < SIZE; i++) keys[i] = noise(1 + i);
  pass(24, SIZE, keys, dealt, ends);
#pragma omp parallel for schedule(dynamic)
  for (size_t bucket = 0; bucket < BUCKETS; bucket++) {
    u32 places[BUCKETS], start = bucket ? ends[bucket - 1] : 0, length = ends[bucket] - start;
    pass(0, length, dealt + start, keys + start, places);
    pass(8, length, keys + start, dealt + start, places);
    pass(16, length, dealt + start, keys + start, places);
  }
#pragma omp parallel for reduction(+ : digest)
  for (size_t i = 0; i < SIZE; i++) digest += keys[i] * (2 * (u32)i + 1);
  printf("%u\n", digest);
}
