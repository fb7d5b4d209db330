// The twins of the reductions whose order matters. CUB's reduction reorders its operands, so these are by hand. For a
// power of two of cells, Bend's bracketing is the perfect binary tree.
#pragma once

#include "device.cuh"

struct FloatSum {
  float sum;

  __device__ static FloatSum of(u32 cell) { return {(float)(int)cell}; }
  __device__ FloatSum then(FloatSum next) const { return {sum + next.sum}; }
  __device__ FloatSum down(u32 lanes) const { return {__shfl_down_sync(ALL_LANES, sum, lanes)}; }
  __device__ u32 hash() const { return __float_as_uint(sum); }
};

struct alignas(16) Matrix {
  u32 a, b, c, d;

  __device__ static Matrix of(u32 cell) { return {cell, 1, 1, 0}; }
  __device__ Matrix then(Matrix m) const {
    return {a * m.a + b * m.c, a * m.b + b * m.d, c * m.a + d * m.c, c * m.b + d * m.d};
  }
  __device__ Matrix down(u32 lanes) const {
    const auto shift = [=](u32 word) { return __shfl_down_sync(ALL_LANES, word, lanes); };
    return {shift(a), shift(b), shift(c), shift(d)};
  }
  __device__ u32 hash() const { return a + 3 * b + 5 * c + 7 * d; }
};

// Gives the block's first thread the tree over the values of its first `threads`, a power of two.
template <class Value> __device__ Value fold_block(Value value, u32 threads) {
  __shared__ Value of_warp[THREADS / 32];
  for (u32 step = 1; step < 32 && step < threads; step *= 2) value = value.then(value.down(step));
  if (threadIdx.x % 32 == 0) of_warp[threadIdx.x / 32] = value;
  __syncthreads();
  if (threadIdx.x >= 32) return value;
  value = of_warp[threadIdx.x % (THREADS / 32)];
  for (u32 step = 1; step < threads / 32; step *= 2) value = value.then(value.down(step));
  return value;
}

constexpr u32 WINDOW = 16 * THREADS;

// A thread loads 16 consecutive cells as four vectors, all in flight together.
template <class Value> __global__ void fold_cells(const uint4 *__restrict__ cells, u32 salt, Value *totals) {
  const auto pair = [=](u32 first, u32 second) { return Value::of(first ^ salt).then(Value::of(second ^ salt)); };
  const auto quad = [=](uint4 four) { return pair(four.x, four.y).then(pair(four.z, four.w)); };
  const uint4 *own = cells + 4 * grid_thread();
  const Value total = fold_block(quad(own[0]).then(quad(own[1])).then(quad(own[2]).then(quad(own[3]))), THREADS);
  if (threadIdx.x == 0) totals[blockIdx.x] = total;
}

// A single block is the last level, and ends the round.
template <class Value> __global__ void fold_totals(const Value *below, u32 threads, Value *totals, u32 *digest) {
  const Value total = fold_block(below[blockIdx.x * THREADS + threadIdx.x % threads], threads);
  if (threadIdx.x != 0) return;
  totals[blockIdx.x] = total;
  if (gridDim.x == 1) *digest = *digest * 31 + total.hash();
}

template <class Value> Twin ordered(u32 size) {
  const u32 count = 1u << size, windows = count / WINDOW;
  u32 *cells = noisy_cells(count), *digest = allocate<u32>(1);
  Value *levels = allocate<Value>(2 * windows);
  const auto round = [=](u32 round) {
    launch(fold_cells<Value>, windows, (const uint4 *)cells, 2 * round + 1, levels);
    Value *level = levels;
    for (u32 left = windows;; level += left, left /= THREADS) {
      const u32 threads = left < THREADS ? left : THREADS;
      launch(fold_totals<Value>, left / threads, level, threads, level + left, digest);
      if (left == threads) break;
    }
  };
  return {round, [=] { return fetch(digest); }};
}
