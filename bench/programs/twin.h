// What the twins share: the hash that makes their inputs, memory for large arrays, forks, and a digest.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

static inline u32 noise(u32 i) {
  u32 a = i * 2654435761u;
  return (a ^ a >> 15) * 2246822519u;
}

// Zeroed, and on huge pages where the system has them, as Bend's arrays are.
static inline void *allocate(size_t bytes) {
  const size_t huge = 2 << 20;
  char *start = mmap(NULL, bytes + huge, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (start == MAP_FAILED) abort();
#ifdef MADV_HUGEPAGE
  madvise(start, bytes + huge, MADV_HUGEPAGE);
#endif
  return start + -(uintptr_t)start % huge;
}

// Two calls, as tasks above the program's own `CUT_OFF`.
// NOLINTBEGIN(bugprone-branch-clone): the branches differ in their pragmas.
#define BOTH(depth, first, second)                                                                                     \
  do {                                                                                                                 \
    if ((depth) > CUT_OFF) {                                                                                           \
      _Pragma("omp task default(shared)") first;                                                                       \
      second;                                                                                                          \
      _Pragma("omp taskwait")                                                                                          \
    } else {                                                                                                           \
      first;                                                                                                           \
      second;                                                                                                          \
    }                                                                                                                  \
  } while (0)
// NOLINTEND(bugprone-branch-clone)

static inline u32 bits_of(float x) {
  u32 bits;
  memcpy(&bits, &x, sizeof bits);
  return bits;
}

static inline u32 digest_floats(const float *cells, size_t count) {
  u32 sum = 0;
  for (size_t i = 0; i < count; i++) sum += bits_of(cells[i]) * (2 * (u32)i + 1);
  return sum;
}
