// What the translation of portable Rust relies on. It is C11, C++, and CUDA C++ for NVRTC, which has no headers.

#ifdef __CUDACC_RTC__
#define DEVICE __device__
#define UNUSED [[maybe_unused]]
#define UNREACHABLE()                                                                                                  \
  do {                                                                                                                 \
    __trap();                                                                                                          \
    __builtin_unreachable();                                                                                           \
  } while (0)
#else
#ifndef BEND_EMULATOR
#include <math.h>
#include <stdbool.h>
#endif
#define DEVICE
#define UNUSED __attribute__((unused))
#define UNREACHABLE() __builtin_trap()
#endif

#define FN static DEVICE inline __attribute__((unused))
#define HOT static DEVICE inline __attribute__((unused, always_inline))
#define COLD static DEVICE __attribute__((unused, noinline))
#define NORETURN __attribute__((noreturn))
#define TABLE static DEVICE __attribute__((unused)) const

#ifdef __cplusplus
#define STRUCT(T, ...) (T{__VA_ARGS__})
#else
#define STRUCT(T, ...) ((T){__VA_ARGS__})
#endif

// A program that defines this first keeps in `evaluate` only the primitives for which it is true.
#ifndef USES_PRIMITIVE
#define USES_PRIMITIVE(index) 1
#endif

typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;
typedef unsigned long long usize;
typedef signed char i8;
typedef short i16;
typedef int i32;
typedef long long i64;
typedef long long isize;
typedef float f32;
typedef double f64;

#ifdef __CUDACC_RTC__
HOT f32 f32_from_bits(u32 bits) { return __uint_as_float(bits); }
HOT u32 f32_to_bits(f32 a) { return __float_as_uint(a); }
HOT f64 f64_from_bits(u64 bits) { return __longlong_as_double((i64)bits); }
HOT u64 f64_to_bits(f64 a) { return (u64)__double_as_longlong(a); }
HOT u32 bits_above_highest(u64 nonzero) { return (u32)__clzll((i64)nonzero); }
HOT u32 bits_below_lowest(u64 nonzero) { return (u32)__ffsll((i64)nonzero) - 1; }
HOT u32 bits_set(u64 a) { return (u32)__popcll(a); }
HOT bool product_overflows(u64 a, u64 b) { return __umul64hi(a, b) != 0; }
#else
#define REINTERPRET(name, From, To)                                                                                    \
  HOT To name(From from) {                                                                                             \
    To to;                                                                                                             \
    __builtin_memcpy(&to, &from, sizeof to);                                                                           \
    return to;                                                                                                         \
  }
REINTERPRET(f32_from_bits, u32, f32)
REINTERPRET(f32_to_bits, f32, u32)
REINTERPRET(f64_from_bits, u64, f64)
REINTERPRET(f64_to_bits, f64, u64)
HOT u32 bits_above_highest(u64 nonzero) { return (u32)__builtin_clzll(nonzero); }
HOT u32 bits_below_lowest(u64 nonzero) { return (u32)__builtin_ctzll(nonzero); }
HOT u32 bits_set(u64 a) { return (u32)__builtin_popcountll(a); }
HOT bool product_overflows(u64 a, u64 b) { return __builtin_mul_overflow(a, b, &a); }
#endif

#define f32_INFINITY f32_from_bits(0x7f800000u)
#define f32_NAN f32_from_bits(0x7fc00000u)
#define f64_INFINITY f64_from_bits(0x7ff0000000000000ull)
#define f64_NAN f64_from_bits(0x7ff8000000000000ull)

// Rust's methods of an integer type T, whose unsigned twin is U.
#define INTEGER_METHODS(T, U, BITS)                                                                                    \
  HOT T T##_min(T a, T b) { return a < b ? a : b; }                                                                    \
  HOT T T##_max(T a, T b) { return a < b ? b : a; }                                                                    \
  HOT T T##_wrapping_neg(T a) { return (T)(0 - (U)a); }                                                                \
  HOT T T##_wrapping_shl(T a, u32 n) { return (T)((U)a << n % BITS); }                                                 \
  HOT T T##_wrapping_shr(T a, u32 n) { return (T)(a >> n % BITS); }                                                    \
  HOT u32 T##_ilog2(T a) { return 63 - bits_above_highest((U)a); }                                                     \
  HOT u32 T##_leading_zeros(T a) { return a ? BITS - 1 - T##_ilog2(a) : BITS; }                                        \
  HOT u32 T##_trailing_zeros(T a) { return a ? bits_below_lowest((U)a) : BITS; }                                       \
  HOT u32 T##_count_ones(T a) { return bits_set((U)a); }

#define SIGNED_METHODS(T, U, BITS)                                                                                     \
  INTEGER_METHODS(T, U, BITS)                                                                                          \
  HOT T T##_wrapping_abs(T a) { return a < 0 ? T##_wrapping_neg(a) : a; }                                              \
  HOT T T##_wrapping_div(T a, T b) { return b == -1 ? T##_wrapping_neg(a) : (T)(a / b); }                              \
  HOT T T##_wrapping_rem(T a, T b) { return b == -1 ? 0 : (T)(a % b); }

#define UNSIGNED_METHODS(T, BITS)                                                                                      \
  INTEGER_METHODS(T, T, BITS)                                                                                          \
  HOT T T##_wrapping_div(T a, T b) { return (T)(a / b); }                                                              \
  HOT T T##_wrapping_rem(T a, T b) { return (T)(a % b); }                                                              \
  HOT T T##_div_ceil(T a, T b) { return (T)(a / b + (a % b != 0)); }                                                   \
  HOT T T##_next_multiple_of(T a, T b) { return (T)(T##_div_ceil(a, b) * b); }                                         \
  HOT T T##_next_power_of_two(T a) { return a < 2 ? 1 : (T)((T)2 << T##_ilog2((T)(a - 1))); }                          \
  HOT T T##_saturating_add(T a, T b) { return (T)(a + b) < a ? (T)~0ull : (T)(a + b); }                                \
  HOT T T##_saturating_sub(T a, T b) { return a < b ? 0 : (T)(a - b); }                                                \
  HOT T T##_saturating_mul(T a, T b) {                                                                                 \
    u64 product = (u64)a * b;                                                                                          \
    return product_overflows(a, b) || product != (T)product ? (T)~0ull : (T)product;                                   \
  }                                                                                                                    \
  HOT bool T##_is_multiple_of(T a, T b) { return b ? a % b == 0 : a == 0; }                                            \
  HOT bool T##_is_power_of_two(T a) { return a != 0 && (a & (a - 1)) == 0; }

UNSIGNED_METHODS(u8, 8)
UNSIGNED_METHODS(u16, 16)
UNSIGNED_METHODS(u32, 32)
UNSIGNED_METHODS(u64, 64)
UNSIGNED_METHODS(usize, 64)
SIGNED_METHODS(i8, u8, 8)
SIGNED_METHODS(i16, u16, 16)
SIGNED_METHODS(i32, u32, 32)
SIGNED_METHODS(i64, u64, 64)
SIGNED_METHODS(isize, usize, 64)
