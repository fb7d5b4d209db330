// Kernels for the driver's tests. Both the emulator and NVRTC compile them.

typedef unsigned u32;
typedef unsigned long long u64;

enum Test { ROTATE, ATOMICS, COLLECTIVES, LOCK, ORDER, NUMBERS, UNINITIALISED, STORE };

__device__ const u32 PRIMES[4] = {2, 3, 5, 7};

__device__ __forceinline__ u32 acquire(u32 *word) {
  return __nv_atomic_load_n(word, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE);
}

__device__ __forceinline__ u32 rank() { return blockIdx.x * blockDim.x + threadIdx.x; }

__device__ void grid_sync(u32 *arrivals, u32 &goal) {
  goal += gridDim.x;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(arrivals, 1u);
    while ((int)(acquire(arrivals) - goal) < 0) __nanosleep(40);
  }
  __syncthreads();
}

// Each round, a thread takes the value of its counterpart in the next block, and mixes in its own rank.
__device__ void rotate(u64 *data, u64 rounds) {
  u32 goal = 0, threads = gridDim.x * blockDim.x;
  u64 *cells = data + 1;
  for (u64 round = 0; round < rounds; round++) {
    u64 taken = cells[(rank() + blockDim.x + 1) % threads];
    grid_sync((u32 *)data, goal);
    cells[rank()] = taken * 3 + rank();
    grid_sync((u32 *)data, goal);
  }
}

__device__ void atomics(u64 *data) {
  atomicAdd(data, (u64)rank() << 32);
  atomicAdd((u32 *)(data + 1), 0x80000001u);
  atomicMax(data + 2, (u64)rank() << 40);
  atomicMin((int *)(data + 3), -(int)rank());
  atomicMin((long long *)(data + 4), -(long long)rank());
  atomicAdd(data + 6, atomicExch(data + 5, (u64)rank()));
  for (u64 seen = 0, found; (found = atomicCAS(data + 7, seen, seen + 2)) != seen;) seen = found;
}

// Each thread gives five answers. The odd and the even lanes part ways for the last of the collectives.
__device__ void collectives(u64 *data) {
  __shared__ u32 total;
  const u32 ALL = ~0u, lane = threadIdx.x % 32;
  const u64 own = (u64)rank() << 32 | 1;
  u64 *answers = data + 5 * rank();
  if (threadIdx.x == 0) total = 0;
  __syncthreads();
  answers[0] = __shfl_sync(ALL, own, 5);
  answers[1] = __shfl_sync(ALL, rank(), lane - 3);
  const u32 odd = __ballot_sync(ALL, lane % 2);
  if (lane % 2)
    answers[2] = __ballot_sync(odd, lane < 8);
  else
    answers[2] = __shfl_sync(~odd, lane, lane ^ 2);
  __syncwarp();
  answers[3] = 2 * __any_sync(ALL, lane == 9) + __any_sync(ALL, lane == 32);
  atomicAdd(&total, threadIdx.x);
  __syncthreads();
  answers[4] = total;
}

// The holder naps, and half of the others spin without napping.
__device__ void count_under_lock(u64 *data) {
  while (atomicCAS((u32 *)data, 0u, 1u) != 0)
    if (threadIdx.x % 2) __nanosleep(40);
  __threadfence();
  u64 count = data[1];
  __nanosleep(40);
  data[1] = count + 1;
  __threadfence();
  atomicExch((u32 *)data, 0u);
}

template <class To, class From> __device__ To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

__device__ void numbers(u64 *__restrict__ data, u64 bits) {
  float x = same_bits<float>((u32)bits);
  double wide = x;
  data[0] = same_bits<u32>(x * x - 1.0f);
  data[1] = same_bits<u32>(sqrtf(x) / 3.0f);
  data[2] = same_bits<u64>(floor(wide * 1e6) + fmod(wide, 0.25));
  data[3] = PRIMES[bits % 4];
}

extern "C" __global__ void __launch_bounds__(256) test(u32 which, u64 *data, u64 argument) {
  __shared__ u64 scratch[2];
  switch (which) {
  case ROTATE:
    return rotate(data, argument);
  case ATOMICS:
    return atomics(data);
  case COLLECTIVES:
    return collectives(data);
  case LOCK:
    return count_under_lock(data);
  case ORDER:
    data[1 + atomicAdd(data, 1ull)] = rank();
    return;
  case NUMBERS:
    return numbers(data, argument);
  case UNINITIALISED:
    data[0] = scratch[argument];
    scratch[argument] = 0;
    return;
  case STORE:
    data[argument] = argument;
    return;
  }
}
