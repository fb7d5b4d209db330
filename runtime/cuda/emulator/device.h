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
inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __nanosleep(unsigned) { emulator_nap(); }
[[noreturn]] inline void __trap() { emulator_trap(); }

typedef __SIZE_TYPE__ size_t;
inline void *__cvta_global_to_generic(size_t address) { return reinterpret_cast<void *>(address); }
extern "C" void *memcpy(void *, const void *, size_t) noexcept;
extern "C" void *memset(void *, int, size_t) noexcept;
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
EMULATOR_ATOMIC(atomicSub, int, emulator::Word(old) - value)
EMULATOR_ATOMIC(atomicSub, unsigned, old - value)
EMULATOR_ATOMIC(atomicExch, float, value)
EMULATOR_ATOMIC(atomicAdd, float, old + value)
EMULATOR_ATOMIC(atomicAdd, double, old + value)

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

constexpr int warpSize = 32;

namespace emulator {

// `pick` gives a position in the caller's group of `width` lanes. A lane that picks none keeps its own value.
template <class T, class Pick> T shuffle(unsigned mask, T value, int width, Pick pick) {
  static_assert(sizeof(T) <= sizeof(Word), "a shuffle moves at most 8 bytes");
  int lane = threadIdx.x % warpSize, position = lane % width, picked = pick(position);
  int source = picked < 0 || picked >= width ? lane : lane - position + picked;
  return reinterpret<T>(emulator_collective(SHUFFLE, mask, reinterpret<Word>(value), source));
}

} // namespace emulator

#define EMULATOR_SHUFFLE(name, picked)                                                                                 \
  template <class T> T name(unsigned mask, T value, int by, int width = warpSize) {                                    \
    return emulator::shuffle(mask, value, width, [=](int position) { return picked; });                                \
  }
EMULATOR_SHUFFLE(__shfl_sync, (by & (width - 1)))
EMULATOR_SHUFFLE(__shfl_up_sync, position - by)
EMULATOR_SHUFFLE(__shfl_down_sync, position + by)
EMULATOR_SHUFFLE(__shfl_xor_sync, position ^ by)

inline void __syncwarp(unsigned mask = ~0u) { emulator_collective(emulator::SYNC, mask, 0, 0); }
inline unsigned __ballot_sync(unsigned mask, int vote) { return emulator_collective(emulator::BALLOT, mask, vote, 0); }
inline int __any_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) != 0; }
inline int __all_sync(unsigned mask, int vote) { return __ballot_sync(mask, vote) == mask; }
template <class T> unsigned __match_any_sync(unsigned mask, T value) {
  return emulator_collective(emulator::MATCH, mask, emulator::reinterpret<emulator::Word>(value), 0);
}

// Vectors, for wide loads and stores.

struct __align__(8) uint2 {
  unsigned x, y;
};
struct __align__(16) uint4 {
  unsigned x, y, z, w;
};
struct __align__(16) ulonglong2 {
  unsigned long long x, y;
};

// Bits.

inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline unsigned __umulhi(unsigned x, unsigned y) { return (unsigned long long)x * y >> 32; }
inline unsigned long long __umul64hi(unsigned long long x, unsigned long long y) { return (__uint128_t)x * y >> 64; }
inline int __float_as_int(float x) { return emulator::reinterpret<int>(x); }
inline unsigned __float_as_uint(float x) { return emulator::reinterpret<unsigned>(x); }
inline float __int_as_float(int x) { return emulator::reinterpret<float>(x); }
inline float __uint_as_float(unsigned x) { return emulator::reinterpret<float>(x); }
inline long long __double_as_longlong(double x) { return emulator::reinterpret<long long>(x); }
inline double __longlong_as_double(long long x) { return emulator::reinterpret<double>(x); }

// Mathematics, from the host's libm. As in CUDA, `sin` of a float is `sinf`.

#define EMULATOR_UNARY(name)                                                                                           \
  extern "C" double name(double) noexcept;                                                                             \
  extern "C" float name##f(float) noexcept;                                                                            \
  inline float name(float x) { return name##f(x); }
#define EMULATOR_BINARY(name)                                                                                          \
  extern "C" double name(double, double) noexcept;                                                                     \
  extern "C" float name##f(float, float) noexcept;                                                                     \
  inline float name(float x, float y) { return name##f(x, y); }
#define EMULATOR_PREDICATE(name)                                                                                       \
  inline bool name(float x) { return __builtin_##name(x); }                                                            \
  inline bool name(double x) { return __builtin_##name(x); }
#define EMULATOR_MIN_MAX(T)                                                                                            \
  inline T min(T x, T y) { return x < y ? x : y; }                                                                     \
  inline T max(T x, T y) { return x > y ? x : y; }

// clang-format off
EMULATOR_UNARY(sin) EMULATOR_UNARY(cos) EMULATOR_UNARY(tan)
EMULATOR_UNARY(asin) EMULATOR_UNARY(acos) EMULATOR_UNARY(atan)
EMULATOR_UNARY(sinh) EMULATOR_UNARY(cosh) EMULATOR_UNARY(tanh)
EMULATOR_UNARY(asinh) EMULATOR_UNARY(acosh) EMULATOR_UNARY(atanh)
EMULATOR_UNARY(exp) EMULATOR_UNARY(exp2) EMULATOR_UNARY(expm1) EMULATOR_UNARY(erf)
EMULATOR_UNARY(log) EMULATOR_UNARY(log2) EMULATOR_UNARY(log10) EMULATOR_UNARY(log1p)
EMULATOR_UNARY(sqrt) EMULATOR_UNARY(cbrt) EMULATOR_UNARY(fabs)
EMULATOR_UNARY(floor) EMULATOR_UNARY(ceil) EMULATOR_UNARY(trunc)
EMULATOR_UNARY(round) EMULATOR_UNARY(rint) EMULATOR_UNARY(nearbyint)
EMULATOR_BINARY(pow) EMULATOR_BINARY(atan2) EMULATOR_BINARY(hypot) EMULATOR_BINARY(copysign)
EMULATOR_BINARY(fmod) EMULATOR_BINARY(remainder) EMULATOR_BINARY(fmin) EMULATOR_BINARY(fmax)
EMULATOR_PREDICATE(isnan) EMULATOR_PREDICATE(isinf) EMULATOR_PREDICATE(isfinite) EMULATOR_PREDICATE(signbit)
EMULATOR_MIN_MAX(int) EMULATOR_MIN_MAX(unsigned) EMULATOR_MIN_MAX(long long) EMULATOR_MIN_MAX(unsigned long long)

extern "C" double fma(double, double, double) noexcept;
extern "C" float fmaf(float, float, float) noexcept;
extern "C" double ldexp(double, int) noexcept;
extern "C" float ldexpf(float, int) noexcept;
// clang-format on
