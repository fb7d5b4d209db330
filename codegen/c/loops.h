// What loops use, on every target.

// A loop behind dozens of tests that are merely unlikely looks cold to gcc, which then does not vectorise it.
#ifdef __CUDACC_RTC__
#define RARELY UNLIKELY
#else
#define RARELY(condition) __builtin_expect_with_probability(!!(condition), 0, 0.999)
#endif

// The rest are the arguments of the stop.
#define EXPECT(m, holds, ...) (UNLIKELY(!(holds)) ? Machine_stop(m, __VA_ARGS__) : (void)0)

// No iteration of the loop that follows touches a cell that another writes.
#ifdef __clang__
#define INDEPENDENT _Pragma("clang loop vectorize(assume_safety)")
#else
#define INDEPENDENT _Pragma("GCC ivdep")
#endif

// Unrolls the loop after it is vectorised, which clang does unasked.
#ifdef __clang__
#define UNROLLED
#else
#define UNROLLED _Pragma("GCC unroll 4")
#endif

// In a loop of a few iterations. Vectorising it would only take the compiler's time, and add tests before the first.
#ifdef __CUDACC_RTC__
#define ONE_AT_A_TIME
#else
#define ONE_AT_A_TIME __asm__ volatile("")
#endif

// For sums that are carried in vectors, on the CPU. Left to itself, gcc loads a vector again for each use.
#define VECTOR(T, lanes) T __attribute__((vector_size(lanes * sizeof(T))))
#if defined(__AVX512VL__)
#define IN_REGISTER(vector) __asm__("" : "+v"(vector))
#elif defined(__AVX__)
// A vector that is wider than the registers, which a flag in CC can bring about, is left alone.
#define IN_REGISTER(vector) __builtin_choose_expr(sizeof vector <= 32, ({ __asm__("" : "+x"(vector)); }), (void)0)
#else
#define IN_REGISTER(vector)
#endif
#define LOAD(vector, cells)                                                                                            \
  __builtin_memcpy(&vector, cells, sizeof vector);                                                                     \
  IN_REGISTER(vector)
#define STORE(cells, vector) __builtin_memcpy(cells, &vector, sizeof vector)
