// The job of scan.bend. Each thread adds up its share, and then scans it from the sum of the shares before.
#include "twin.h"
#ifndef SIZE
#define SIZE 20000000
#endif
enum { ROUNDS = 40 };

// Declared here, since the linter has no omp.h.
int omp_get_max_threads(void), omp_get_num_threads(void), omp_get_thread_num(void);

static void scan(u32 *cells) {
  u32 sums[omp_get_max_threads()];
#pragma omp parallel
  {
    size_t thread = omp_get_thread_num(), threads = omp_get_num_threads();
    size_t from = SIZE * thread / threads, to = SIZE * (thread + 1) / threads;
    u32 sum = 0;
    if (thread + 1 < threads)
      for (size_t i = from; i < to; i++) sum += cells[i];
    sums[thread] = sum;
#pragma omp barrier
    sum = 0;
    for (size_t other = 0; other < thread; other++) sum += sums[other];
    for (size_t i = from; i < to; i++) cells[i] = sum += cells[i];
  }
}

int main(void) {
  u32 *cells = allocate(sizeof(u32) * SIZE), digest = 0;
#pragma omp parallel for
  for (size_t i = 0; i < SIZE; i++) cells[i] = noise(1 + i);
  for (int round = 0; round < ROUNDS; round++) scan(cells);
#pragma omp parallel for reduction(+ : digest)
  for (size_t i = 0; i < SIZE; i++) digest += cells[i] * (2 * (u32)i + 1);
  printf("%u\n", digest);
}
