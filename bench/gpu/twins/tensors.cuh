// A stencil and cuBLAS's matrix product, and what a graph saves on a launch.
#pragma once

#include <dlfcn.h>
#include <memory>
#include <utility>

#include "device.cuh"

__global__ void fill_floats(float *cells, u32 first, u32 shift) {
  cells[grid_thread()] = (float)(noise(first + grid_thread()) >> shift);
}

inline float *noisy_floats(u32 count, u32 first, u32 shift) {
  float *cells = allocate<float>(count);
  launch(fill_floats, count / THREADS, cells, first, shift);
  return cells;
}

__global__ void relax(const float *__restrict__ now, float *__restrict__ next, u32 side_bits) {
  const u32 at = grid_thread(), n = 1u << side_bits, i = at >> side_bits, j = at & (n - 1);
  if (i - 1 < n - 2 && j - 1 < n - 2) next[at] = 0.25f * (now[at - n] + now[at + n] + now[at - 1] + now[at + 1]);
}

inline Twin heat(u32 size) {
  const u32 count = 1u << size / 2 * 2;
  const auto plates =
      std::make_shared<std::pair<float *, float *>>(noisy_floats(count, 0, 22), noisy_floats(count, 0, 22));
  const auto round = [=](u32) {
    launch(relax, count / THREADS, plates->first, plates->second, size / 2);
    std::swap(plates->first, plates->second);
  };
  return {round, [=] { return digest_cells(plates->first, count); }};
}

// cuBLAS is opened as the twin runs, so that the others need neither it nor its headers.
template <class... Arguments> void cublas(const char *name, Arguments... arguments) {
  static void *const newer = dlopen("libcublas.so.13", RTLD_NOW);
  static void *const library = newer ? newer : dlopen("libcublas.so.12", RTLD_NOW);
  const auto call = library ? (int (*)(Arguments...))dlsym(library, name) : nullptr;
  if (call && call(arguments...) == 0) return;
  fprintf(stderr, "twins: %s\n", call ? name : "no libcublas.so.13 or .12 is on LD_LIBRARY_PATH");
  exit(call ? 1 : 3);
}

// Its default mode uses no tensor cores for this. It takes matrices by columns, so the operands change places.
inline Twin gemm(u32 size) {
  const int n = 1 << size, AS_IT_IS = 0;
  const float *a = noisy_floats(n * n, 0, 31), *b = noisy_floats(n * n, n * n, 31);
  float *c = allocate<float>(n * n);
  void *handle;
  cublas("cublasCreate_v2", &handle);
  const auto round = [=](u32) {
    const float one = 1;
    cublas("cublasSgemm_v2", handle, AS_IT_IS, AS_IT_IS, n, n, n, &one, b, n, a, n, &one, c, n);
  };
  return {round, [=] { return digest_cells(c, n * n); }};
}

__global__ void count_launch(u32 *count) {
  if (grid_thread() == 0) ++*count;
}

// A round is 2^size launches of next to nothing: queued one by one, or else replayed as a graph.
template <bool REPLAYS> Twin launches(u32 size) {
  u32 *count = allocate<u32>(1);
  cudaStream_t stream;
  check(cudaStreamCreate(&stream));
  const auto queue = [=] {
    for (u32 done = 0; done < 1u << size; done++) count_launch<<<1, THREADS, 0, stream>>>(count);
  };
  cudaGraph_t graph;
  cudaGraphExec_t replay;
  check(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  queue();
  check(cudaStreamEndCapture(stream, &graph));
  check(cudaGraphInstantiate(&replay, graph, 0));
  return {[=](u32) { REPLAYS ? check(cudaGraphLaunch(replay, stream)) : queue(); }, [=] { return fetch(count); }};
}
