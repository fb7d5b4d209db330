// Kernels for ordinary launches on the emulator.

typedef unsigned long long u64;

__device__ unsigned flat(dim3 index, dim3 shape) { return index.x + shape.x * (index.y + shape.y * index.z); }

// Each block reverses the numbers of its threads.
extern "C" __global__ void number(u64 *data, u64) {
  u64 *shared = (u64 *)emulator_dynamic_shared();
  const unsigned size = blockDim.x * blockDim.y * blockDim.z, own = flat(threadIdx, blockDim);
  const unsigned rank = flat(blockIdx, gridDim) * size + own;
  shared[own] = rank;
  __syncthreads();
  data[rank] = shared[size - 1 - own];
}

extern "C" __global__ void gather(const unsigned *cells, unsigned stride) {
  for (int turn = 0; turn < 3000; turn++) emulator_access(cells + threadIdx.x * stride);
  if (threadIdx.x % 2 == 0) emulator_access(cells + threadIdx.x * stride);
}
