// A scan in the model's bracketing: the totals of the whole windows, a scan of those, and then each window again.
//
// Within a window it is Brent and Kung's, at three scales: a thread's chunk, a warp's lanes and the block's warps. On
// the way up, the last item of each aligned block becomes that block's total. On the way down each becomes a prefix.
// The last of all has a larger block in it than this scale knows, so the scale above supplies it.
//
// The protocol: a team barrier follows each level, and a level writes only its own scratch or the result. A thread
// loads all of a window's cells that it will before the window's barrier, and stores after it, so a scan may be in
// place. A look-back would save one read of the cells, but its bracketing would depend on timing.

// The prefixes that end just before a run of items, and with its last. That one exists only if the run is whole.
template <class Value> struct Ends {
  bool has_before;
  Value before, after;
};

// Of the first `lanes`, those below `whole` have a value.
template <class Op, class Value> HOT Value sweep_lanes_up(Machine *m, Value value, u32 lanes, i32 whole) {
#pragma unroll 1
  for (u32 step = 1; step < lanes; step *= 2) {
    const Value previous = from_lane(value, lane() - step);
    if (((lane() + 1) & (2 * step - 1)) == 0 && (i32)lane() < whole) value = Op::combine(m, previous, value);
  }
  return value;
}

// Gives the ends of the item that the lane `own` has.
template <class Op, class Value>
HOT Ends<Value> sweep_lanes_down(Machine *m, Value value, u32 lanes, i32 whole, Ends<Value> ends, u32 own) {
  if (lane() == lanes - 1) value = ends.after;
#pragma unroll 1
  for (u32 step = lanes / 2; step > 0; step /= 2) {
    Value previous = from_lane(value, lane() - step);
    if (lane() < step) previous = ends.before;
    if (((lane() + 1) & (2 * step - 1)) == step && (i32)lane() < whole && (lane() >= step || ends.has_before))
      value = Op::combine(m, previous, value);
  }
  const Value previous = from_lane(value, own - 1);
  if (own > 0) ends.before = previous;
  return {own > 0 || ends.has_before, ends.before, from_lane(value, own)};
}

// The two sweeps over a thread's items, of which the first `present` exist, from blocks of STEP upwards.
template <class Op, u32 STEP, class Value, u32 CHUNK>
HOT void sweep_up(Machine *m, Value (&items)[CHUNK], i32 present) {
  if constexpr (STEP < CHUNK) {
#pragma unroll
    for (u32 k = 2 * STEP - 1; k < CHUNK; k += 2 * STEP) {
      if ((i32)k < present) items[k] = Op::combine(m, items[k - STEP], items[k]);
    }
    sweep_up<Op, 2 * STEP>(m, items, present);
  }
}

template <class Op, u32 STEP, class Value, u32 CHUNK>
HOT void sweep_down(Machine *m, Value (&items)[CHUNK], i32 present, Ends<Value> ends) {
  if constexpr (STEP == CHUNK) {
    items[CHUNK - 1] = ends.after;
  } else {
    sweep_down<Op, 2 * STEP>(m, items, present, ends);
    if ((i32)STEP <= present && ends.has_before) items[STEP - 1] = Op::combine(m, ends.before, items[STEP - 1]);
#pragma unroll
    for (u32 k = 3 * STEP - 1; k < CHUNK; k += 2 * STEP) {
      if ((i32)k < present) items[k] = Op::combine(m, items[k - STEP], items[k]);
    }
  }
}

// Gives each index and its prefix to `sink`. `above` has the prefix that ends with each whole window.
template <class Op, class Source, class Value, class Sink>
HOT void scan_level(Machine *m, Team team, const Source &source, u32 count, const Value *above, Sink sink) {
  constexpr u32 CHUNK = Source::CHUNK, SPAN = WARP_SIZE * CHUNK, PLACES = BLOCK_SIZE * CHUNK;
  constexpr bool TRANSPOSES = Source::COALESCES && CHUNK > 1;
  const u32 windows = u32_div_ceil(count, PLACES);
  if (TRANSPOSES) count_transposes(team, windows);

#pragma unroll 1
  for (u32 number = team.block, turn = 0; number < windows; number += team.blocks, turn++) {
    const u32 base = number * PLACES, filled = u32_min(count - base, PLACES);
    const u32 first = TRANSPOSES ? warp() * SPAN + lane() : threadIdx.x * CHUNK;
    const Items<CHUNK, TRANSPOSES ? WARP_SIZE : 1> loaded = {base + first, (i32)(filled - first)};
    Value items[CHUNK] = {};
    loaded.map(m, source, items);
    if (TRANSPOSES) transpose<Value, true>(items, lane() * CHUNK);

    const i32 present = filled - threadIdx.x * CHUNK, whole_lanes = filled / CHUNK - warp() * WARP_SIZE;
    sweep_up<Op, 1>(m, items, present);
    const Value of_lane = sweep_lanes_up<Op>(m, items[CHUNK - 1], WARP_SIZE, whole_lanes);
    const Value of_warp = sweep_lanes_up<Op>(m, gather_warps(of_lane, WARP_SIZE - 1, turn), WARPS, filled / SPAN);
    Ends<Value> ends = {number > 0};
    if (number > 0) ends.before = above[number - 1];
    if (filled == PLACES) ends.after = above[number];
    ends = sweep_lanes_down<Op>(m, of_warp, WARPS, filled / SPAN, ends, warp());
    ends = sweep_lanes_down<Op>(m, of_lane, WARP_SIZE, whole_lanes, ends, lane());
    sweep_down<Op, 1>(m, items, present, ends);

    if (TRANSPOSES) transpose<Value, false>(items, lane() * CHUNK);
    loaded.each([&](u32 k, u64 at) { sink(at, items[k]); });
  }
}

// Writes the total of each whole window.
template <class Op, class Source, class Value>
HOT void total_windows(Machine *m, Team team, const Source &source, u32 windows, Value *totals) {
  constexpr u32 PLACES = BLOCK_SIZE * Source::CHUNK;
  const Tiling<Source::CHUNK> tiling(windows * PLACES, PLACES);
  reduce_level<Op>(m, team, source, tiling, [=](u32 window, Value total) { totals[window] = total; });
  team_barrier(team);
}

// The values of scratch for the levels of totals, which shrink by far more than half.
template <class Op> HOT u32 totals_room(u32 count) { return 2 * (count / (BLOCK_SIZE * Input<Op, true>::CHUNK)); }

template <class Op> HOT u64 scan_scratch(u32 count) {
  return (u64)totals_room<Op>(count) + (boxes_results<Op>() ? count : 0);
}

template <class Op> HOT void bulk_scan(Machine *m, BulkJob<Op> *job, Team team) {
  typedef typename Op::Value Value;
  constexpr u32 ABOVE = BLOCK_SIZE * Partials<Op>::CHUNK;
  const u32 windows = job->count / (BLOCK_SIZE * Input<Op, true>::CHUNK);
  Value *level = (Value *)heap_at(job->scratch);
  if (windows > 0) {
    total_windows<Op>(m, team, Input<Op, true>(job), windows, level);
    // Each of a level's values stands for `scale` windows, and the next level lies after it.
    u32 scale = 1;
#pragma unroll 1
    for (; windows / scale >= ABOVE; scale *= ABOVE) {
      total_windows<Op>(m, team, Partials<Op>{level}, windows / scale / ABOVE, level + windows / scale);
      level += windows / scale;
    }
#pragma unroll 1
    for (;;) {
      const u32 count = windows / scale;
      scan_level<Op>(m, team, Partials<Op>{level}, count, level + count, [=](u64 at, Value end) { level[at] = end; });
      team_barrier(team);
      if (scale == 1) break;
      scale /= ABOVE;
      level -= windows / scale;
    }
  }
  const Input<Op, true> source(job);
  if constexpr (boxes_results<Op>()) {
    Value *prefixes = level + totals_room<Op>(job->count);
    scan_level<Op>(m, team, source, job->count, level, [=](u64 at, Value prefix) { prefixes[at] = prefix; });
    box_results(m, job, team, prefixes);
  } else {
    auto *out = (typename Op::Written *)heap_at(job->out.first);
    scan_level<Op>(m, team, source, job->count, level, [=](u64 at, Value prefix) { Op::store(m, out + at, prefix); });
  }
}
