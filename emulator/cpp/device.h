// The part of CUDA C++ that device code may use, for the host's compiler. Like NVRTC, it needs no system header.

#define BEND_EMULATOR 1

#define __global__
#define __device__
#define __launch_bounds__(...)
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __align__(bytes) __attribute__((aligned(bytes)))
// A block is one OS thread.
#define __shared__ thread_local
// The runner finds such a variable by its name, and sets it before each launch.
#define __constant__ __attribute__((visibility("default")))

#define __syncthreads() emulator_sync_threads(__LINE__)
inline void __threadfence() { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence_system() { __threadfence(); }
inline void __nanosleep(unsigned) { emulator_nap(); }
[[noreturn]] inline void __trap() { emulator_trap(); }

typedef __SIZE_TYPE__ size_t;
inline void *__cvta_global_to_generic(size_t address) { return reinterpret_cast<void *>(address); }
extern "C" void *memcpy(void *, const void *, size_t) noexcept;
extern "C" int printf(const char *, ...);

namespace emulator {

template <class T> struct Exactly {
  typedef T Type;
};

// The low bytes of `from`, with zeros above them.
template <class To, class From> To reinterpret(From from) {
  To to{};
  __builtin_memcpy(&to, &from, sizeof to < sizeof from ? sizeof to : sizeof from);
  return to;
}

// Every atomic is sequentially consistent here, so a missing fence goes unnoticed.
template <class T, class Update> __noinline__ T update(T *address, Update update) {
  emulator_before_atomic(address, sizeof(T));
  T seen, next;
  __atomic_load(address, &seen, __ATOMIC_SEQ_CST);
  do next = update(seen);
  while (!__atomic_compare_exchange(address, &seen, &next, true, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST));
  Word bits = reinterpret<Word>(seen);
  emulator_after_atomic(address, sizeof(T), bits, bits != reinterpret<Word>(next));
  return seen;
}

template <class... Parameters> constexpr unsigned count_parameters(void (*)(Parameters...)) {
  static_assert(((sizeof(Parameters) <= sizeof(Word)) && ...), "a kernel's parameter must fit in 8 bytes");
  return sizeof...(Parameters);
}

template <class... Parameters> void unpack(void (*kernel)(Parameters...), const Word *arguments) {
  struct Call {
    Call(void (*kernel)(Parameters...), Parameters... values) { kernel(values...); }
  };
  // Braces are evaluated left to right, which a call's arguments are not.
  Call{kernel, reinterpret<Parameters>(*arguments++)...};
}

inline void *shared_memory() {
  static thread_local char anchor;
  return &anchor;
}

} // namespace emulator

#define EMULATOR_EXPORT(name)                                                                                          \
  extern "C" __attribute__((visibility("default"))) const emulator::Kernel emulator_kernel_##name = {                  \
      emulator::count_parameters(name), [](const emulator::Word *arguments) { emulator::unpack(name, arguments); },    \
      emulator::shared_memory};

// Atomics, with CUDA's overloads and no others.

#define EMULATOR_ATOMIC(name, T, next)                                                                                 \
  inline T name(T *address, T value) {                                                                                 \
    return emulator::update(address, [=](T old) -> T { return next; });                                                \
  }
#define EMULATOR_ORDERED_ATOMICS(T)                                                                                    \
  EMULATOR_ATOMIC(atomicMin, T, value < old ? value : old)                                                             \
  EMULATOR_ATOMIC(atomicMax, T, value > old ? value : old)                                                             \
  EMULATOR_ATOMIC(atomicAnd, T, (old & value))                                                                         \
  EMULATOR_ATOMIC(atomicOr, T, old | value)                                                                            \
  EMULATOR_ATOMIC(atomicXor, T, old ^ value)
#define EMULATOR_INTEGER_ATOMICS(T)                                                                                    \
  EMULATOR_ORDERED_ATOMICS(T)                                                                                          \
  EMULATOR_ATOMIC(atomicAdd, T, emulator::Word(old) + value)                                                           \
  EMULATOR_ATOMIC(atomicExch, T, value)                                                                                \
  inline T atomicCAS(T *address, T expected, T value) {                                                                \
    return emulator::update(address, [=](T old) { return old == expected ? value : old; });                            \
  }

EMULATOR_INTEGER_ATOMICS(int)
EMULATOR_INTEGER_ATOMICS(unsigned)
EMULATOR_INTEGER_ATOMICS(unsigned long long)
EMULATOR_ORDERED_ATOMICS(long long)
EMULATOR_ATOMIC(atomicAdd, float, old + value)

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};
enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

template <class T> __noinline__ T __nv_atomic_load_n(T *address, int /* order */, int /* scope */ = 0) {
  // Like NVRTC, the cast refuses a pointer to const.
  emulator_before_atomic(static_cast<void *>(address), sizeof(T));
  auto seen = __atomic_load_n(address, __ATOMIC_SEQ_CST);
  emulator_after_atomic(address, sizeof(T), emulator::reinterpret<emulator::Word>(seen), false);
  return seen;
}

template <class T>
void __nv_atomic_store_n(T *address, typename emulator::Exactly<T>::Type value, int /* order */, int /* scope */ = 0) {
  emulator::update(address, [=](T) { return value; });
}

// Warp collectives.

template <class T> T __shfl_sync(unsigned mask, T value, int lane) {
  using namespace emulator;
  static_assert(sizeof(T) <= sizeof(Word), "a shuffle moves at most 8 bytes");
  return reinterpret<T>(emulator_collective(SHUFFLE, mask, reinterpret<Word>(value), lane & 31));
}

template <class T> T __shfl_down_sync(unsigned mask, T value, unsigned gap) {
  const unsigned lane = (threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % 32;
  return __shfl_sync(mask, value, lane + gap < 32 ? lane + gap : lane);
}

inline void __syncwarp(unsigned mask = ~0u) { emulator_collective(emulator::SYNC, mask, 0, 0); }
inline unsigned __ballot_sync(unsigned mask, int vote) { return emulator_collective(emulator::BALLOT, mask, vote, 0); }
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }

// The exact functions, from the host's libm.

extern "C" {
double sqrt(double) noexcept, fabs(double) noexcept, fmod(double, double) noexcept;
double floor(double) noexcept, ceil(double) noexcept, trunc(double) noexcept;
double rint(double) noexcept, fma(double, double, double) noexcept, copysign(double, double) noexcept;
float rintf(float) noexcept, fmaf(float, float, float) noexcept, copysignf(float, float) noexcept;
float sqrtf(float) noexcept, fabsf(float) noexcept, fmodf(float, float) noexcept;
float floorf(float) noexcept, ceilf(float) noexcept, truncf(float) noexcept;
}
