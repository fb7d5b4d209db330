// Reduction in the model's bracketing, by chunks (after Futhark's SegRed).
//
// A block takes a *window* of BLOCK_SIZE x CHUNK places. It loads them striped and transposes them, so that each thread
// has consecutive cells. A thread reduces those in its registers, then a warp its lanes, and only then the block its
// warps: one barrier a window. Every step combines aligned neighbours and passes an odd last value up as it is, which
// brackets a range exactly as cutting it at the largest power of two does.
//
// A window is divided into *pieces* of a power of two places, and gives one result a piece. A short segment is one
// piece, so a window holds many. A long one fills several windows, whose results are a segment of the next level.
//
// The protocol: a level's results are written by one thread each, to scratch that nothing else in the job uses, and
// are read only after the team's barrier. The number of levels is the same in every thread.

struct Window {
  // Its first cell and its first piece.
  u32 base, piece;
  u32 cells;
  // The cells of a full piece, and the logarithm of its places.
  u32 stride, shift;

  DEVICE __forceinline__ u32 offset(u32 place) const {
    return (place >> shift) * stride + (place & ((1u << shift) - 1));
  }

  // The cells from a place to the end of its piece. It is not positive if the place is empty.
  DEVICE __forceinline__ i32 left(u32 place) const {
    return i32_min(stride - (place & ((1u << shift) - 1)), cells - offset(place));
  }
};

// How one level covers `count` cells, in segments of `length` but for the last.
template <u32 CHUNK> struct Tiling {
  static constexpr u32 PLACES = BLOCK_SIZE * CHUNK;
  u32 count, length, stride, shift, pieces_a_segment, pieces, windows;

  DEVICE __forceinline__ Tiling(u32 count, u32 length) : count(count), length(length) {
    stride = u32_min(length, PLACES);
    shift = u32_ilog2(u32_max(u32_next_power_of_two(stride), CHUNK));
    pieces_a_segment = u32_div_ceil(length, PLACES);
    pieces = count / length * pieces_a_segment + u32_div_ceil(count % length, PLACES);
    windows = u32_div_ceil(pieces, PLACES >> shift);
  }

  DEVICE __forceinline__ bool is_last() const { return pieces_a_segment == 1; }

  DEVICE __forceinline__ Window window(u32 number) const {
    const u32 piece = number * (PLACES >> shift), segment = piece / pieces_a_segment;
    const u32 skipped = (piece - segment * pieces_a_segment) * PLACES, base = segment * length + skipped;
    const u32 cells = u32_min(length - skipped, PLACES) * (PLACES >> shift);
    return {base, piece, u32_min(cells, count - base), stride, shift};
  }
};

// The tree over COUNT items from FIRST on, of which those below `present` exist. Depth first needs fewest registers.
template <class Op, u32 FIRST, u32 COUNT, class Item>
HOT typename Op::Value fold_items(Machine *m, i32 present, Item item) {
  if constexpr (COUNT == 1) {
    return item(FIRST);
  } else {
    const auto left = fold_items<Op, FIRST, COUNT / 2>(m, present, item);
    if (present <= (i32)(FIRST + COUNT / 2)) return left;
    return Op::combine(m, left, fold_items<Op, FIRST + COUNT / 2, COUNT / 2>(m, present, item));
  }
}

// Leaves the total of each group of `lanes` in its first. Neighbouring lanes start `pitch` cells apart.
template <class Op, class Value> HOT Value fold_lanes(Machine *m, Value value, u32 lanes, u32 pitch, i32 left) {
#pragma unroll 1
  for (u32 step = 1; step < lanes; step *= 2) {
    const Value next = from_lane(value, lane() + step);
    if ((lane() & (2 * step - 1)) == 0 && (i32)(step * pitch) < left) value = Op::combine(m, value, next);
  }
  return value;
}

// The total of the thread's own chunk, of which `left` items or more exist. The warp's cells are consecutive even if
// its places have gaps, so it loads them without any, and each thread picks its own out of shared memory.
template <class Op, class Source>
HOT typename Op::Value fold_chunk(Machine *m, const Source &source, Window window, bool transposes, i32 left) {
  typedef typename Op::Value Value;
  constexpr u32 CHUNK = Source::CHUNK, SPAN = WARP_SIZE * CHUNK;
  constexpr bool STRIPES = Source::COALESCES && CHUNK > 1;
  const u32 own = window.offset(threadIdx.x * CHUNK), span = window.offset(warp() * SPAN);
  Items<CHUNK, STRIPES ? WARP_SIZE : 1> loaded = {window.base + own, left};
  if (STRIPES) {
    const u32 end = u32_min(window.offset((warp() + 1) * SPAN), window.cells);
    loaded = {window.base + span + lane(), (i32)(end - span - lane())};
  }
  const bool stays_striped = STRIPES && !transposes;
  const i32 present = stays_striped ? (left + (i32)WARP_SIZE - 1) / (i32)WARP_SIZE : left;
  if constexpr (Source::MAPS_FIRST) {
    Value values[CHUNK] = {};
    loaded.map(m, source, values);
    if (transposes) transpose<Value, true>(values, own - span);
    return fold_items<Op, 0, CHUNK>(m, present, [&](u32 k) { return values[k]; });
  } else {
    typename Source::Cell cells[CHUNK] = {};
    loaded.load(source, cells);
    if (transposes) transpose<Value, true>(cells, own - span);
    if (present <= 0) return {};
    const u32 first = stays_striped ? loaded.first : window.base + own, pitch = stays_striped ? WARP_SIZE : 1;
    return fold_items<Op, 0, CHUNK>(m, present, [&](u32 k) { return source.map(m, first + k * pitch, cells[k]); });
  }
}

// Gives each piece's number and result to `sink`, in one thread.
template <class Op, class Source, class Sink>
HOT void reduce_level(Machine *m, Team team, const Source &source, const Tiling<Source::CHUNK> &tiling, Sink sink) {
  constexpr u32 CHUNK = Source::CHUNK, SPAN = WARP_SIZE * CHUNK;
  constexpr bool STRIPES = Source::COALESCES && CHUNK > 1;
  const u32 places = 1u << tiling.shift;
  // An operator that commutes can take a warp's cells in any order, if they are all of one piece.
  const bool stays_striped = STRIPES && Op::MERGE != Merge::InOrder && places >= SPAN;
  const bool transposes = STRIPES && !stays_striped;
  const u32 own = stays_striped ? warp() * SPAN + lane() : threadIdx.x * CHUNK;
  if (transposes) count_transposes(team, tiling.windows);

#pragma unroll 1
  for (u32 number = team.block, turn = 0; number < tiling.windows; number += team.blocks, turn++) {
    const Window window = tiling.window(number);
    u32 place = own;
    i32 left = window.left(own);
    auto value = fold_chunk<Op>(m, source, window, transposes, left);
    value = fold_lanes<Op>(m, value, u32_min(places, SPAN) / CHUNK, stays_striped ? 1 : CHUNK, left);
    if (places > SPAN) {
      value = gather_warps(value, 0, turn);
      place = lane() * SPAN;
      left = threadIdx.x < WARPS ? window.left(place) : 0;
      if (warp() == 0) value = fold_lanes<Op>(m, value, places / SPAN, SPAN, left);
    }
    if ((place & (places - 1)) == 0 && left > 0) sink(window.piece + (place >> tiling.shift), value);
  }
}

// The values of scratch for all levels.
template <class Op> HOT u64 reduce_scratch(u32 count, u32 length) {
  const Tiling<Input<Op, false>::CHUNK> first(count, length);
  u64 values = 0;
  for (count = first.pieces, length = first.pieces_a_segment; length > 1;) {
    const Tiling<Partials<Op>::CHUNK> next(count, length);
    values += count;
    count = next.pieces;
    length = next.pieces_a_segment;
  }
  return boxes_results<Op>() ? values + count : values;
}

// Where a level leaves its results. The last gives them to the job, unless they need boxes.
template <class Op> struct Results {
  typedef typename Op::Value Value;
  Value *values;
  typename Op::Written *cells;

  DEVICE __forceinline__ Results(BulkJob<Op> *job, Value *scratch, bool is_last) : values(scratch), cells(nullptr) {
    if (!is_last || boxes_results<Op>()) return;
    if (Op::KIND == Bulk::ReduceSegments) cells = (typename Op::Written *)heap_at(job->out.first);
    values = &job->result;
  }

  DEVICE __forceinline__ void put(Machine *m, u32 piece, Value value) const {
    if constexpr (Op::KIND == Bulk::ReduceSegments && !boxes_results<Op>()) {
      if (cells) return Op::store(m, cells + piece, value);
    }
    values[piece] = value;
  }
};

template <class Op> HOT void bulk_reduce(Machine *m, BulkJob<Op> *job, Team team) {
  typedef typename Op::Value Value;
  Value *scratch = (Value *)heap_at(job->scratch);
  const auto run_level = [&](const auto &source, const auto &tiling) {
    const Results<Op> results(job, scratch, tiling.is_last());
    reduce_level<Op>(m, team, source, tiling, [&](u32 piece, Value value) { results.put(m, piece, value); });
  };
  const Tiling<Input<Op, false>::CHUNK> first(job->count, job->length);
  run_level(Input<Op, false>(job), first);
  u32 count = first.pieces;
#pragma unroll 1
  for (u32 length = first.pieces_a_segment; length > 1;) {
    team_barrier(team);
    const Tiling<Partials<Op>::CHUNK> next(count, length);
    const Partials<Op> below = {scratch};
    scratch += count;
    run_level(below, next);
    count = next.pieces;
    length = next.pieces_a_segment;
  }
  if constexpr (boxes_results<Op>()) box_results(m, job, team, scratch);
}
