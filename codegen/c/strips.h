// What the strips of a loop use, on every target. See `emit/strip`.

// A shorter strip is not worth its set-up, and within the longest no product with a stride overflows.
#define SHORTEST_STRIP 4
#define LONGEST_STRIP (1 << 30)
// The most plain iterations on either side of a whole strip.
#define WIDEST_EDGE 4

// A loop behind dozens of tests that are merely unlikely looks cold to gcc, which then does not vectorise it.
#ifdef __CUDACC_RTC__
#define RARELY UNLIKELY
#else
#define RARELY(condition) __builtin_expect_with_probability(!!(condition), 0, 0.999)
#endif

// Shortens a strip so that a position that moves by `stride`, and its neighbours, stay from 0 to `last`.
HOT i64 keep_within(i64 strip, i64 position, i64 behind, i64 ahead, i64 last, i64 stride) {
  if (RARELY(position < -behind || position > last - ahead)) return 0;
  i64 room = stride < 0 ? position + behind : last - ahead - position, step = stride < 0 ? -stride : stride;
  return (strip - 1) * step > room ? room / step + 1 : strip;
}

// The same, for a strip that is to run whole or not at all.
HOT i64 all_within(i64 strip, i64 position, i64 behind, i64 ahead, i64 last, i64 stride) {
  const i64 way = (strip - 1) * stride, lowest = position + i64_min(way, 0), highest = position + i64_max(way, 0);
  return RARELY(lowest < -behind || highest > last - ahead) ? 0 : strip;
}

// The last remainder by `period` that a number reaches, going up, before it starts the next period or wraps itself.
HOT u32 period_end(u32 number, u32 period) {
  return UNLIKELY(number >= period) ? u32_min(period - 1, U32_wrap(number, period) + ~number) : period - 1;
}

// After several iterations in a row that started no strip, a loop looks for one only now and then.
HOT bool seeks_strip(u32 misses) { return misses < 8 || misses % 64 == 0; }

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

// For register tiles, on the CPU.
#define VECTOR(T, lanes) T __attribute__((vector_size(lanes * sizeof(T))))
#define LOAD(vector, cells) __builtin_memcpy(&vector, cells, sizeof vector)
#define STORE(cells, vector) __builtin_memcpy(cells, &vector, sizeof vector)
// Left to itself, gcc loads a vector again for each use.
#ifdef __AVX__
#define IN_REGISTER(vector) __asm__("" : "+x"(vector))
#else
#define IN_REGISTER(vector)
#endif

HOT bool runs_overlap(i64 first, i64 length, i64 other_first, i64 other_length) {
  return first < other_first + other_length && other_first < first + length;
}
