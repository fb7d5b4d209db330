// The job of generic.bend.
#include "../twin.h"
#ifndef SIZE
#define SIZE 20000
#endif
enum { N = SIZE };

#define ROUNDS(T, rounds, scale, sum)                                                                                  \
  {                                                                                                                    \
    T *now = malloc(sizeof(T) * N), *next = malloc(sizeof(T) * N);                                                     \
    for (u32 i = 0; i < N; i++) now[i] = noise(i) * scale;                                                             \
    for (u32 r = 0; r < rounds; r++) {                                                                                 \
      T *restrict from = now, *restrict to = next;                                                                     \
      for (long i = 0; i < N; i++) to[i] = from[N - 1 - i];                                                            \
      to[noise(r + 7) % N] = to[noise(r) % N];                                                                         \
      now = to, next = from;                                                                                           \
    }                                                                                                                  \
    for (u32 i = 0; i < N; i++) sum += now[i] * (2 * i + 1);                                                           \
  }

int main(void) {
  u32 a = 0;
  u64 b = 0;
#pragma omp parallel sections
  {
#pragma omp section
      ROUNDS(u32, 40000, 1u, a)
#pragma omp section
          ROUNDS(u64, 20000, 4294967311ul, b)} printf("%u %lu\n", a, b);
}
