// twins NAME SIZE ROUNDS..
//
// Does the work of `../programs/NAME.bend` in plain CUDA. It prints the digest after each of those rising numbers of
// rounds, and then the seconds that a further round takes.

#include <cstring>

#include "bulk.cuh"
#include "ordered.cuh"
#include "tensors.cuh"
#include "trees.cuh"

// The kernels have no ragged edges, so each twin has a least size.
static const struct {
  const char *name;
  Twin (*make)(u32 size);
  u32 least, most;
} TWINS[] = {
    {"stencil", stencil, 4, 10},
    {"histogram", histogram, 8, 30},
    {"product", product, 7, 15},
    {"copy", copy, 8, 30},
    {"map", map, 10, 30},
    {"sum", sum, 8, 30},
    {"float_sum", ordered<FloatSum>, 12, 30},
    {"matrices", ordered<Matrix>, 12, 30},
    {"scan", scan, 8, 30},
    {"bins", bins, 8, 30},
    {"heat", heat, 8, 30},
    {"gemm", gemm, 4, 14},
    {"queued", launches<false>, 0, 12},
    {"replayed", launches<true>, 0, 12},
};

// The shorter batches warm the card up.
static double seconds_a_round(const Twin &twin) {
  const float LEAST_MS = 200;
  cudaEvent_t start, end;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&end));
  for (u32 rounds = 1;; rounds *= 2) {
    check(cudaEventRecord(start));
    for (u32 round = 0; round < rounds; round++) twin.round(round);
    check(cudaEventRecord(end));
    check(cudaEventSynchronize(end));
    float ms;
    check(cudaEventElapsedTime(&ms, start, end));
    if (ms >= LEAST_MS) return ms / 1e3 / rounds;
  }
}

int main(int count, char **words) {
  const u32 size = count > 2 ? atoi(words[2]) : 0;
  for (const auto &entry : TWINS) {
    if (size < entry.least || size > entry.most || strcmp(words[1], entry.name) != 0) continue;
    const Twin twin = entry.make(size);
    for (int word = 3, done = 0; word < count; word++) {
      while (done < atoi(words[word])) twin.round(done++);
      printf("%u\n", twin.digest());
    }
    printf("%.9f\n", seconds_a_round(twin));
    return 0;
  }
  fprintf(stderr, "usage: twins NAME SIZE ROUNDS.., with one of these names and sizes:\n");
  for (const auto &entry : TWINS) fprintf(stderr, "  %s %u to %u\n", entry.name, entry.least, entry.most);
  return 2;
}
