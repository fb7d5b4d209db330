// What the twins share: device memory, launches, their inputs and their digests.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <functional>

typedef unsigned int u32;

constexpr u32 THREADS = 256, ALL_LANES = 0xFFFFFFFFu;

// A program of `../programs`, with its input made. Neither function waits between rounds.
struct Twin {
  // Rounds count from zero.
  std::function<void(u32 round)> round;
  std::function<u32()> digest;
};

inline void check(cudaError_t status) {
  if (status == cudaSuccess) return;
  fprintf(stderr, "twins: %s\n", cudaGetErrorString(status));
  exit(1);
}

// Zeroed, and never freed.
template <class T> T *allocate(size_t count) {
  T *cells;
  check(cudaMalloc(&cells, count * sizeof(T)));
  check(cudaMemset(cells, 0, count * sizeof(T)));
  return cells;
}

inline u32 fetch(const u32 *word) {
  u32 value;
  check(cudaMemcpy(&value, word, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

template <class Kernel, class... Arguments> void launch(Kernel kernel, u32 blocks, Arguments... arguments) {
  kernel<<<blocks, THREADS>>>(arguments...);
  check(cudaGetLastError());
}

// Enough blocks to fill the card, for a kernel that strides.
inline u32 resident_blocks() {
  int multiprocessors, threads;
  check(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  check(cudaDeviceGetAttribute(&threads, cudaDevAttrMaxThreadsPerMultiProcessor, 0));
  return multiprocessors * (threads / THREADS);
}

__device__ inline u32 grid_thread() { return blockIdx.x * THREADS + threadIdx.x; }

__device__ inline u32 noise(u32 i) {
  const u32 a = i * 2654435761u;
  return (a ^ a >> 15) * 2246822519u;
}

__global__ void fill_noise(u32 *cells, u32 shift) { cells[grid_thread()] = noise(grid_thread()) >> shift; }

inline u32 *noisy_cells(u32 count, u32 shift = 0) {
  u32 *cells = allocate<u32>(count);
  launch(fill_noise, count / THREADS, cells, shift);
  return cells;
}

__global__ void add_weighted(const u32 *cells, u32 count, u32 *total) {
  u32 sum = 0;
  for (u32 i = grid_thread(); i < count; i += gridDim.x * THREADS) sum += cells[i] * (2 * i + 1);
  atomicAdd(total, sum);
}

inline u32 digest_cells(const void *cells, u32 count) {
  u32 *total = allocate<u32>(1);
  launch(add_weighted, resident_blocks(), (const u32 *)cells, count, total);
  return fetch(total);
}

// Ends a round whose result is the sum of `count` weighted words, and clears them for the next.
template <class Weight> __global__ void absorb(u32 *words, u32 count, Weight weight, u32 *digest) {
  u32 sum = 0;
  for (u32 i = threadIdx.x; i < count; i += THREADS) {
    sum += words[i] * weight(i);
    words[i] = 0;
  }
  if (threadIdx.x == 0) *digest *= 31;
  __syncthreads();
  for (u32 step = 16; step > 0; step /= 2) sum += __shfl_down_sync(ALL_LANES, sum, step);
  if (threadIdx.x % 32 == 0) atomicAdd(digest, sum);
}

struct OddWeight {
  __device__ u32 operator()(u32 i) const { return 2 * i + 1; }
};
