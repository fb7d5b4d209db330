// One mistake for each thing that the emulator reports. `one` is 1, which the compiler does not know.

typedef unsigned u32;
typedef unsigned long long u64;

__device__ __noinline__ u64 recurse(u64 depth) {
  volatile u64 frame[64] = {depth};
  return depth ? recurse(depth + 1) + frame[0] : 0;
}

extern "C" __global__ void fault(u32 which, u64 *data, u64 one) {
  __shared__ u64 row[4];
  u32 local = 0;
  switch (which) {
  case 0:
    *(u64 *)(one << 12) = 1;
    break;
  case 1:
    data[31 + one] = 1;
    break;
  case 2:
    *(u64 *)((char *)data + one) = 1;
    break;
  case 3:
    row[3 + one] = 1;
    break;
  case 4:
    *data = one << (one + 63);
    break;
  case 5:
    *data = (u32)(one * -5.0f);
    break;
  case 6:
    *data = 7 / (one - 1);
    break;
  case 7:
    *data = recurse(one);
    break;
  case 8:
    atomicAdd(&local, 1u);
    break;
  case 9:
    if (threadIdx.x < one)
      __syncthreads();
    else
      __syncthreads();
    break;
  case 10: // A grid barrier that the first block never reaches.
    if (blockIdx.x == 0) return;
    if (threadIdx.x == 0) {
      atomicAdd(data, one);
      while (__nv_atomic_load_n(data, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE) < gridDim.x) __nanosleep(40);
    }
    __syncthreads();
    break;
  case 11:
    if (threadIdx.x >= one) __syncthreads();
    break;
  case 12:
    __syncwarp(0xFE);
    break;
  case 13:
    *data = __shfl_sync(0xFF, one, threadIdx.x + 1);
    break;
  case 14:
    __syncwarp(threadIdx.x < one ? 0x0F : 0xFF);
    break;
  case 15:
    *data = threadIdx.x < one ? __ballot_sync(0xFF, 1) : __shfl_sync(0xFF, one, 0);
    break;
  }
}
