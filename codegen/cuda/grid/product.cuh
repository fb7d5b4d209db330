// Contractions, such as a matrix product. A block takes a square of results, and lays out the operands of a batch of
// terms in shared memory. Each thread keeps SIDE by SIDE sums in registers, and adds their terms in the order that was
// written.

// The operands of one side of a block: those of DEPTH terms, for each of its rows or each of its columns. A thread's
// own are 16 apart in the results, so that its stores coalesce, and lie here in fours, so that it loads four at once.
template <u32 SIDE, u32 DEPTH, bool ALONG_TERMS, class T> struct Panel {
  static constexpr u32 WIDTH = 16 * SIDE, PITCH = WIDTH + 4, SHARE = DEPTH * WIDTH / GRID_BLOCK_SIZE;
  // The neighbouring lanes that go along the terms, and the rows that all threads then cover.
  static constexpr u32 RUN = DEPTH < 8 ? DEPTH : 8, ROWS = GRID_BLOCK_SIZE / RUN;
  static constexpr u32 BYTES = DEPTH * PITCH * sizeof(T);
  struct __align__(16) Four {
    T at[4];
  };

  // Of the block's rows, and of them all.
  u32 first, last;
  u32 offset;
  T fetched[SHARE];

  // Which operands a thread fetches: its first, and how far on the others are. Neighbouring lanes go along whichever
  // way the cells lie.
  HOT u32 first_term() { return ALONG_TERMS ? threadIdx.x % RUN : threadIdx.x / WIDTH; }
  HOT u32 first_place() { return ALONG_TERMS ? threadIdx.x / RUN : threadIdx.x % WIDTH; }
  HOT u32 terms_on(u32 n) { return ALONG_TERMS ? RUN * (ROWS * n / WIDTH) : GRID_BLOCK_SIZE / WIDTH * n; }
  HOT u32 places_on(u32 n) { return ALONG_TERMS ? ROWS * n % WIDTH : 0; }

  // Past an edge it computes the last operand again, which no sum takes in.
  template <class Operand> DEVICE EXPANDED void fetch(u32 done, Operand operand) {
#pragma unroll
    for (u32 n = 0; n < SHARE; n++) {
      const u32 place = first_place() + places_on(n), row = first + place / 4 % 16 + place % 4 * 16 + place / 64 * 64;
      fetched[n] = operand(u32_min(row, last), done + first_term() + terms_on(n));
    }
  }

  DEVICE EXPANDED void lay_out(u8 *buffer) const {
    const auto own = shared_cells<T>(buffer + offset + (first_term() * PITCH + first_place()) * sizeof(T));
#pragma unroll
    for (u32 n = 0; n < SHARE; n++) own[terms_on(n) * PITCH + places_on(n)] = fetched[n];
  }

  DEVICE EXPANDED void read(u8 *buffer, u32 term, u32 thread, Four (&own)[SIDE / 4]) const {
#pragma unroll
    for (u32 n = 0; n < SIDE / 4; n++) own[n] = shared_cells<Four>(buffer + offset)[term * PITCH / 4 + 16 * n + thread];
  }
};

template <u32 SIDE, u32 DEPTH, bool LEFT_ALONG, bool RIGHT_ALONG, class L, class R> struct Tile {
  typedef L Left;
  typedef R Right;
  typedef Panel<SIDE, DEPTH, LEFT_ALONG, Left> LeftPanel;
  typedef Panel<SIDE, DEPTH, RIGHT_ALONG, Right> RightPanel;
  static constexpr u32 BATCH = DEPTH, WIDTH = LeftPanel::WIDTH, BYTES = LeftPanel::BYTES + RightPanel::BYTES;

  LeftPanel left;
  RightPanel right;
  u8 *buffer;

  HOT Tile of_block(u32 rows, u32 columns) {
    // The grid may have several products of this shape, one after another.
    const u32 across = u32_div_ceil(columns, WIDTH), down = u32_div_ceil(rows, WIDTH);
    return {{blockIdx.x / across % down * WIDTH, rows - 1, 0, {}},
            {blockIdx.x % across * WIDTH, columns - 1, LeftPanel::BYTES, {}},
            dynamic_shared()};
  }

  // Gives `batch` the number of each batch once it is laid out, and the place of its first term. That is past zero if
  // the last is short, since it is laid out with some terms before it. The next batch is fetched meanwhile, and goes to
  // the other of two buffers, so one barrier a batch is enough. There are at least DEPTH terms.
  template <class LeftOperand, class RightOperand, class Batch>
  DEVICE EXPANDED void each_batch(u32 terms, LeftOperand of_left, RightOperand of_right, Batch batch) {
    const auto fetch = [&](u32 done) EXPANDED { left.fetch(done, of_left), right.fetch(done, of_right); };
    fetch(0);
#pragma unroll 1
    for (u32 done = 0; done < terms; done += DEPTH) {
      buffer = dynamic_shared() + done / DEPTH % 2 * BYTES;
      left.lay_out(buffer), right.lay_out(buffer);
      __syncthreads();
      if (terms - done < DEPTH) return batch(done / DEPTH, done + DEPTH - terms);
      fetch(u32_min(done + DEPTH, terms - DEPTH));
      batch(done / DEPTH, 0);
    }
  }

  // Gives `visit` the number of each of the thread's results, and its operands for one term of the batch.
  template <class Visit> DEVICE EXPANDED void each_term(u32 term, Visit visit) const {
    typename LeftPanel::Four lefts[SIDE / 4];
    typename RightPanel::Four rights[SIDE / 4];
    left.read(buffer, term, threadIdx.x / 16, lefts), right.read(buffer, term, threadIdx.x % 16, rights);
#pragma unroll
    for (u32 n = 0; n < SIDE * SIDE; n++)
      visit(n, lefts[n / SIDE / 4].at[n / SIDE % 4], rights[n % SIDE / 4].at[n % 4]);
  }

  // Gives `visit` the row, the column and the sum of each result that there is. The rows of sums take turns as the
  // first, so that there is code for only one.
  template <class Sum, class Visit> DEVICE EXPANDED void each_result(Sum (&sums)[SIDE * SIDE], Visit visit) const {
#pragma unroll 1
    for (u32 i = 0; i < SIDE; i++) {
      const u32 row = left.first + threadIdx.x / 16 + 16 * i;
#pragma unroll
      for (u32 j = 0; j < SIDE; j++) {
        const u32 column = right.first + threadIdx.x % 16 + 16 * j;
        Sum sum = sums[j];
        if (row <= left.last && column <= right.last) visit(row, column, sum);
#pragma unroll
        for (u32 later = 1; later < SIDE; later++) sums[(later - 1) * SIDE + j] = sums[later * SIDE + j];
        sums[(SIDE - 1) * SIDE + j] = sum;
      }
    }
  }
};

template <u32 SIDE, u32 DEPTH, bool LEFT_ALONG, bool RIGHT_ALONG, class Start, class Left, class Right, class Finish,
          class Update>
HOT void grid_product(Machine *m, u32 rows, u32 columns, u32 terms, Start start, Left left, Right right, Finish finish,
                      Update update) {
  typedef decltype(start(0, 0)) Sum;
  auto tile =
      Tile<SIDE, DEPTH, LEFT_ALONG, RIGHT_ALONG, decltype(left(0, 0)), decltype(right(0, 0))>::of_block(rows, columns);
  Sum sums[SIDE * SIDE] = {};
  const auto add = [&](u32 n, decltype(left(0, 0)) x, decltype(right(0, 0)) y)
                       EXPANDED { sums[n] = update(sums[n], x, y); };
  tile.each_result(sums, [&](u32 row, u32 column, Sum &sum) EXPANDED { sum = start(row, column); });
  tile.each_batch(terms, left, right, [&](u32, u32 first) EXPANDED {
    if (first == 0) {
#pragma unroll
      for (u32 term = 0; term < DEPTH; term++) tile.each_term(term, add);
    } else {
#pragma unroll 1
      for (u32 term = first; term < DEPTH; term++) tile.each_term(term, add);
    }
  });
  tile.each_result(sums, finish);
}

// The subtrees of the terms of a batch from `first` on, of which there are LENGTH unless it ends before that.
template <u32 LENGTH, class Tiles, class Sum, u32 SUMS, class Term, class Combine>
HOT void subtrees(const Tiles &tile, u32 first, Sum (&sums)[SUMS], Term term, Combine combine) {
  if constexpr (LENGTH == 1) {
    tile.each_term(first,
                   [&](u32 n, typename Tiles::Left x, typename Tiles::Right y) EXPANDED { sums[n] = term(x, y); });
  } else {
    subtrees<LENGTH / 2>(tile, first, sums, term, combine);
    if (first + LENGTH / 2 >= Tiles::BATCH) return;
    Sum later[SUMS];
    subtrees<LENGTH / 2>(tile, first + LENGTH / 2, later, term, combine);
#pragma unroll
    for (u32 n = 0; n < SUMS; n++) sums[n] = combine(sums[n], later[n]);
  }
}

// The same for sums in the fixed bracketing, of at most 2^LEVELS batches. The subtrees that wait are on the stack.
template <u32 SIDE, u32 DEPTH, bool LEFT_ALONG, bool RIGHT_ALONG, u32 LEVELS, class Start, class Left, class Right,
          class Finish, class Term, class Combine>
HOT void grid_tree_product(Machine *m, u32 rows, u32 columns, u32 terms, Start start, Left left, Right right,
                           Finish finish, Term term, Combine combine) {
  typedef decltype(start(0, 0)) Sum;
  auto tile =
      Tile<SIDE, DEPTH, LEFT_ALONG, RIGHT_ALONG, decltype(left(0, 0)), decltype(right(0, 0))>::of_block(rows, columns);
  Sum sums[SIDE * SIDE] = {}, waiting[LEVELS][SIDE * SIDE];
  tile.each_result(sums, [&](u32 row, u32 column, Sum) EXPANDED { start(row, column); });
  tile.each_batch(terms, left, right, [&](u32 number, u32 first) EXPANDED {
    subtrees<DEPTH>(tile, first, sums, term, combine);
    const bool is_last = number == (terms - 1) / DEPTH;
#pragma unroll 1
    for (u32 levels = is_last ? number : number & ~(number + 1); levels != 0; levels &= levels - 1) {
#pragma unroll
      for (u32 n = 0; n < SIDE * SIDE; n++) sums[n] = combine(waiting[bits_below_lowest(levels)][n], sums[n]);
    }
    if (is_last) return;
#pragma unroll
    for (u32 n = 0; n < SIDE * SIDE; n++) waiting[bits_below_lowest(number + 1)][n] = sums[n];
  });
  tile.each_result(sums, finish);
}
