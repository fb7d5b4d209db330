// The copy that measures the card's bandwidth, a map, and the operations that CUB has.
#pragma once

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <thrust/iterator/transform_iterator.h>

#include "device.cuh"

inline Twin copy(u32 size) {
  const u32 count = 1u << size;
  u32 *from = noisy_cells(count), *to = allocate<u32>(count);
  return {[=](u32) { check(cudaMemcpyAsync(to, from, count * sizeof(u32), cudaMemcpyDeviceToDevice)); },
          [=] { return digest_cells(to, count) - digest_cells(from, count); }};
}

__global__ void update_cells(uint4 *cells) {
  const u32 i = 4 * grid_thread();
  const uint4 old = cells[grid_thread()];
  cells[grid_thread()] = {old.x * 3 + i, old.y * 3 + i + 1, old.z * 3 + i + 2, old.w * 3 + i + 3};
}

inline Twin map(u32 size) {
  const u32 count = 1u << size;
  u32 *cells = noisy_cells(count);
  return {[=](u32) { launch(update_cells, count / 4 / THREADS, (uint4 *)cells); },
          [=] { return digest_cells(cells, count); }};
}

// Asks a call of CUB for the size of its scratch, once, and gives a function of the salt that makes the call.
template <class Call> auto with_scratch(Call call) {
  size_t bytes = 0;
  check(call(nullptr, bytes, 1));
  void *scratch = allocate<char>(bytes);
  return [=](u32 salt) {
    size_t size = bytes;
    check(call(scratch, size, salt));
  };
}

inline Twin scan(u32 size) {
  const int count = 1 << size;
  u32 *cells = noisy_cells(count);
  const auto prefixes = with_scratch(
      [=](void *scratch, size_t &bytes, u32) { return cub::DeviceScan::InclusiveSum(scratch, bytes, cells, count); });
  return {prefixes, [=] { return digest_cells(cells, count); }};
}

struct Salted {
  u32 salt;
  __host__ __device__ u32 operator()(u32 cell) const { return cell ^ salt; }
};

inline Twin sum(u32 size) {
  const int count = 1 << size;
  u32 *cells = noisy_cells(count), *total = allocate<u32>(1), *digest = allocate<u32>(1);
  const auto reduce = with_scratch([=](void *scratch, size_t &bytes, u32 salt) {
    return cub::DeviceReduce::Sum(scratch, bytes, thrust::make_transform_iterator(cells, Salted{salt}), total, count);
  });
  const auto round = [=](u32 round) {
    reduce(2 * round + 1);
    launch(absorb<OddWeight>, 1, total, 1u, OddWeight{}, digest);
  };
  return {round, [=] { return fetch(digest); }};
}

// With bytes for samples, CUB takes its fastest path.
struct TopByte {
  u32 salt;
  __host__ __device__ unsigned char operator()(u32 cell) const { return cell * salt >> 24; }
};

inline Twin bins(u32 size) {
  const int count = 1 << size;
  u32 *cells = noisy_cells(count), *counts = allocate<u32>(256), *digest = allocate<u32>(1);
  const auto histogram = with_scratch([=](void *scratch, size_t &bytes, u32 salt) {
    const auto samples = thrust::make_transform_iterator(cells, TopByte{salt});
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, samples, counts, 257, 0, 256, count);
  });
  const auto round = [=](u32 round) {
    histogram(2 * round + 1);
    launch(absorb<OddWeight>, 1, counts, 256u, OddWeight{}, digest);
  };
  return {round, [=] { return fetch(digest); }};
}
