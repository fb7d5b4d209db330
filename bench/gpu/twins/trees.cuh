// The twins of the three fork trees.
#pragma once

#include "device.cuh"

// A thread makes four cells of a row. The caches supply the neighbours.
__global__ void stencil_pass(const u32 *__restrict__ from, u32 *__restrict__ to, u32 size) {
  const u32 last = (1u << size) - 1, i = 4 * grid_thread(), x = i & last, y = i >> size & last, z = i >> 2 * size;
  const auto at = [=](u32 x, u32 y, u32 z) {
    return from + ((((z & last) << size | (y & last)) << size) | (x & last));
  };
  const auto four = [=](u32 y, u32 z) { return *(const uint4 *)at(x, y, z); };
  const uint4 c = four(y, z), n = four(y - 1, z), s = four(y + 1, z), d = four(y, z - 1), u = four(y, z + 1);
  const u32 west = *at(x - 1, y, z), east = *at(x + 4, y, z);
  *(uint4 *)(to + i) = {
      (2 * c.x + west + c.y + n.x + s.x + d.x + u.x) >> 3, (2 * c.y + c.x + c.z + n.y + s.y + d.y + u.y) >> 3,
      (2 * c.z + c.y + c.w + n.z + s.z + d.z + u.z) >> 3, (2 * c.w + c.z + east + n.w + s.w + d.w + u.w) >> 3};
}

inline Twin stencil(u32 size) {
  const u32 count = 1u << 3 * size;
  const auto cubes = new u32 *[2]{noisy_cells(count, 4), allocate<u32>(count)};
  const auto pass = [=](u32) {
    launch(stencil_pass, count / 4 / THREADS, cubes[0], cubes[1], size);
    std::swap(cubes[0], cubes[1]);
  };
  return {pass, [=] { return digest_cells(cubes[0], count); }};
}

constexpr u32 BIN_BITS = 10, BINS = 1 << BIN_BITS;

// Each block counts in shared memory.
__global__ void count_keys(const uint4 *__restrict__ keys, u32 quads, u32 salt, u32 *bins) {
  __shared__ u32 own[BINS];
  for (u32 bin = threadIdx.x; bin < BINS; bin += THREADS) own[bin] = 0;
  __syncthreads();
  const auto count = [&](u32 key) { atomicAdd(&own[key * salt >> (32 - BIN_BITS)], 1u); };
  for (u32 i = grid_thread(); i < quads; i += gridDim.x * THREADS) {
    const uint4 four = keys[i];
    count(four.x), count(four.y), count(four.z), count(four.w);
  }
  __syncthreads();
  for (u32 bin = threadIdx.x; bin < BINS; bin += THREADS) atomicAdd(&bins[bin], own[bin]);
}

struct NoisyWeight {
  __device__ u32 operator()(u32 bin) const { return noise(bin) | 1; }
};

inline Twin histogram(u32 size) {
  const u32 count = 1u << size, blocks = resident_blocks();
  u32 *keys = noisy_cells(count), *bins = allocate<u32>(BINS), *digest = allocate<u32>(1);
  const auto round = [=](u32 round) {
    launch(count_keys, blocks, (const uint4 *)keys, count / 4, 2 * round + 1, bins);
    launch(absorb<NoisyWeight>, 1, bins, BINS, NoisyWeight{}, digest);
  };
  return {round, [=] { return fetch(digest); }};
}

__global__ void fill_matrix(float *cells, u32 seed) {
  cells[grid_thread()] = (float)(noise(grid_thread() + seed) >> 22) / 1000.0f;
}

constexpr u32 TILE = 128, DEPTH = 8;

// A block makes a tile, and a thread 8 x 8 cells of it in registers, while it fetches the next slab of `a` and `b`.
// Each cell adds its products in the order of k, unfused, as Bend's does.
__global__ void __launch_bounds__(THREADS, 2)
    add_product(const float *__restrict__ a, const float *__restrict__ b, float *__restrict__ c, u32 side) {
  __shared__ __align__(16) float slab_a[DEPTH][TILE + 4], slab_b[DEPTH][TILE];
  const u32 t = threadIdx.x, top = blockIdx.x / (side / TILE) * TILE, left = blockIdx.x % (side / TILE) * TILE;
  // Two runs of four, half a tile apart, so that a warp reads shared memory without conflicts.
  const u32 row = t / 16 * 4, column = t % 16 * 4;
  const auto apart = [](u32 i) { return i % 4 + i / 4 * (TILE / 2); };
  const auto each_cell = [](auto visit) {
#pragma unroll
    for (u32 cell = 0; cell < 64; cell++) visit(cell / 8, cell % 8);
  };
  c += (top + row) * side + left + column;
  float sums[8][8];
  each_cell([&](u32 i, u32 j) { sums[i][j] = (c + apart(i) * side)[apart(j)]; });

  a += (top + t / 2) * side + t % 2 * 4;
  b += t / 32 * side + left + t % 32 * 4;
  float4 next_a = *(const float4 *)a, next_b = *(const float4 *)b;
  for (u32 done = DEPTH; done <= side; done += DEPTH) {
    slab_a[t % 2 * 4][t / 2] = next_a.x, slab_a[t % 2 * 4 + 1][t / 2] = next_a.y;
    slab_a[t % 2 * 4 + 2][t / 2] = next_a.z, slab_a[t % 2 * 4 + 3][t / 2] = next_a.w;
    *(float4 *)&slab_b[t / 32][t % 32 * 4] = next_b;
    __syncthreads();
    if (done < side) next_a = *(const float4 *)(a + done), next_b = *(const float4 *)(b + done * side);
#pragma unroll
    for (u32 k = 0; k < DEPTH; k++)
      each_cell([&](u32 i, u32 j) { sums[i][j] += slab_a[k][row + apart(i)] * slab_b[k][column + apart(j)]; });
    __syncthreads();
  }
  each_cell([&](u32 i, u32 j) { (c + apart(i) * side)[apart(j)] = sums[i][j]; });
}

inline Twin product(u32 size) {
  const u32 side = 1u << size, count = side * side;
  float *a = allocate<float>(count), *b = allocate<float>(count), *c = allocate<float>(count);
  launch(fill_matrix, count / THREADS, a, 1u);
  launch(fill_matrix, count / THREADS, b, 1000003u);
  return {[=](u32) { launch(add_product, count / (TILE * TILE), a, b, c, side); },
          [=] { return digest_cells(c, count); }};
}
