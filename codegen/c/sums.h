// The sum of a block of floats, in the fixed bracketing.
//
// A tile of as many vectors as each has lanes folds into one vector, of the sums of those. The same is done to the
// sums, in place, until few are left. -0 changes no sum, so it fills what a level lacks.

// Some lanes of `a` and then `b`. `Index` is the integer that is as wide as a lane.
#ifdef __clang__
#define SHUFFLE(Index, a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(Index, a, b, ...) __builtin_shuffle(a, b, (VECTOR(Index, sizeof(a) / sizeof(Index))){__VA_ARGS__})
#endif

#ifdef __AVX__
#define SUM_BYTES 32
#else
#define SUM_BYTES 16
#endif
typedef VECTOR(f32, SUM_BYTES / 4) Floats;
typedef VECTOR(f64, SUM_BYTES / 8) Doubles;

// Adds the neighbours in `a` and in `b`. The lanes are ordered so that only a tile's last step crosses the halves of a
// vector.
#if SUM_BYTES == 32
HOT Floats pairs_f32(Floats a, Floats b) {
  return SHUFFLE(i32, a, b, 0, 2, 8, 10, 4, 6, 12, 14) + SHUFFLE(i32, a, b, 1, 3, 9, 11, 5, 7, 13, 15);
}
HOT Floats fold_f32(const Floats *tile) {
  Floats a = pairs_f32(pairs_f32(tile[0], tile[1]), pairs_f32(tile[2], tile[3]));
  Floats b = pairs_f32(pairs_f32(tile[4], tile[5]), pairs_f32(tile[6], tile[7]));
  return SHUFFLE(i32, a, b, 0, 1, 2, 3, 12, 13, 14, 15) + SHUFFLE(i32, a, b, 4, 5, 6, 7, 8, 9, 10, 11);
}
HOT Doubles pairs_f64(Doubles a, Doubles b) { return SHUFFLE(i64, a, b, 0, 4, 2, 6) + SHUFFLE(i64, a, b, 1, 5, 3, 7); }
HOT Doubles fold_f64(const Doubles *tile) {
  Doubles a = pairs_f64(tile[0], tile[1]), b = pairs_f64(tile[2], tile[3]);
  return SHUFFLE(i64, a, b, 0, 1, 6, 7) + SHUFFLE(i64, a, b, 2, 3, 4, 5);
}
#else
HOT Floats pairs_f32(Floats a, Floats b) { return SHUFFLE(i32, a, b, 0, 2, 4, 6) + SHUFFLE(i32, a, b, 1, 3, 5, 7); }
HOT Floats fold_f32(const Floats *tile) { return pairs_f32(pairs_f32(tile[0], tile[1]), pairs_f32(tile[2], tile[3])); }
HOT Doubles fold_f64(const Doubles *tile) {
  return SHUFFLE(i64, tile[0], tile[1], 0, 2) + SHUFFLE(i64, tile[0], tile[1], 1, 3);
}
#endif

// Puts the level above `count` cells in their place, and may prefetch as many from `next`.
#define FOLD_LEVEL(T, fold, prefetches)                                                                                \
  for (i64 at = 0; at < TILE && count % TILE != 0; at += LANES) STORE(cells + count + at, zeros);                      \
  for (i64 at = 0; at * LANES < count; at += LANES) {                                                                  \
    VECTOR(T, LANES) tile[LANES], vector;                                                                              \
    for (i64 row = 0; row < LANES; row++) {                                                                            \
      if (prefetches && row % 2 == 0) __builtin_prefetch(heap_at(next + (at + row) * SUM_BYTES));                      \
      LOAD(vector, cells + (at + row) * LANES);                                                                        \
      tile[row] = vector;                                                                                              \
    }                                                                                                                  \
    vector = fold(tile);                                                                                               \
    STORE(cells + at, vector);                                                                                         \
  }                                                                                                                    \
  count = (count + LANES - 1) / LANES

#define SUM_CELLS(T, fold)                                                                                             \
  enum { LANES = SUM_BYTES / sizeof(T), TILE = LANES * LANES };                                                        \
  VECTOR(T, LANES) zeros = -(VECTOR(T, LANES)){0};                                                                     \
  if (count > 8) {                                                                                                     \
    FOLD_LEVEL(T, fold, true);                                                                                         \
  }                                                                                                                    \
  while (count > 8) {                                                                                                  \
    FOLD_LEVEL(T, fold, false);                                                                                        \
  }                                                                                                                    \
  for (i64 at = 0; at < 8; at += LANES) STORE(cells + count + at, zeros);                                              \
  return ((cells[0] + cells[1]) + (cells[2] + cells[3])) + ((cells[4] + cells[5]) + (cells[6] + cells[7]))

// These overwrite the cells, which have room for 64 more than `count`. That is positive.
SINGLE f32 sum_cells_f32(f32 *cells, i64 count, Addr next) { SUM_CELLS(f32, fold_f32); }
SINGLE f64 sum_cells_f64(f64 *cells, i64 count, Addr next) { SUM_CELLS(f64, fold_f64); }

HOT f32 sum_f32(View buffer, i64 count, Addr first, i64 offset) {
  return sum_cells_f32(CELLS(f32, buffer), count, first + offset);
}
HOT f64 sum_f64(View buffer, i64 count, Addr first, i64 offset) {
  return sum_cells_f64(CELLS(f64, buffer), count, first + offset);
}
