// Reductions in one launch. Each warp reduces its share, each block its warps, and the last block to end all the
// blocks.
//
// In the fixed bracketing every subtree covers an aligned run of a power of two, cut short by the count. So a lane, a
// warp and a block each take such a run, and a right side that starts past the count is left out.

// A batch that the user has limited.
HOT constexpr u32 limited(u32 batch) {
#ifdef CHUNK_LIMIT
  while (batch > CHUNK_LIMIT) batch /= 2;
#endif
  return batch;
}

// The lanes below `count` hold neighbouring subtrees of one height. Lane 0 gets their root.
template <class Value, class Combine> HOT Value reduce_lanes(Value value, u32 count, Combine combine) {
#pragma unroll
  for (u32 gap = 1; gap < WARP_SIZE; gap *= 2) {
    const Value right = from_lane(value, lane() + gap);
    if (lane() % (2 * gap) == 0 && lane() + gap < count) value = combine(value, right);
  }
  return value;
}

// The root of a thread's first `count` items.
template <u32 BATCH, class Value, class Combine>
HOT Value reduce_items(Value (&items)[BATCH], u32 count, Combine combine) {
#pragma unroll
  for (u32 gap = 1; gap < BATCH; gap *= 2) {
#pragma unroll
    for (u32 k = 0; k < BATCH; k++)
      if (k % (2 * gap) == gap && k < count) items[k - gap] = combine(items[k - gap], items[k]);
  }
  return items[0];
}

// The subtrees that wait for their right sides, in one thread. They all move at each push and pop, which keeps them in
// registers.
template <u32 LEVELS, class Value> struct Waiting {
  Value at[LEVELS] = {};

  DEVICE EXPANDED void push(Value value) {
#pragma unroll
    for (u32 level = LEVELS - 1; level > 0; level--) at[level] = at[level - 1];
    at[0] = value;
  }

  DEVICE EXPANDED Value pop() {
    const Value top = at[0];
#pragma unroll
    for (u32 level = 1; level < LEVELS; level++) at[level - 1] = at[level];
    return top;
  }
};

// One thread reduces at least one value, and at most BATCH << LEVELS.
template <u32 BATCH, u32 LEVELS, class Element, class Combine>
HOT auto reduce_alone(i64 count, Element element, Combine combine) {
  typedef decltype(element(0)) Value;
  Waiting<(LEVELS > 0 ? LEVELS : 1), Value> waiting;
  const u32 last = LEVELS > 0 ? (u32)((count - 1) / BATCH) : 0;
#pragma unroll 1
  for (u32 leaf = 0;; leaf++) {
    const u32 left = (u32)count - leaf * BATCH;
    Value items[BATCH] = {};
#pragma unroll
    for (u32 k = 0; k < BATCH; k++)
      if (k == 0 || k < left) items[k] = element((i64)leaf * BATCH + k);
    Value value = reduce_items(items, left, combine);
#pragma unroll 1
    for (u32 levels = leaf == last ? leaf : leaf & ~(leaf + 1); levels != 0; levels &= levels - 1)
      value = combine(waiting.pop(), value);
    if (leaf == last) return value;
    waiting.push(value);
  }
}

constexpr u32 LARGEST_BATCH = 8;

// A word for each value of a warp's window, with a spare one after each 32 so that no two lanes meet in a bank.
HOT u32 *room_of_warp() {
  __shared__ u32 rooms[GRID_WARPS][(WARP_SIZE + 1) * LARGEST_BATCH];
  return rooms[warp()];
}

// Loads and stores coalesce if item k of a lane is value 32k + lane, and combining is cheapest if a lane has
// neighbours. This goes from the first to the second, or else back.
template <u32 BATCH, class Value> HOT void turn(Value (&items)[BATCH], bool is_loaded) {
  if (BATCH == 1) return;
  const auto room = shared_cells<u32>(room_of_warp());
  const u32 start = lane() * BATCH + lane() * BATCH / WARP_SIZE;
  Words<Value> words[BATCH];
#pragma unroll
  for (u32 k = 0; k < BATCH; k++) words[k] = to_words(items[k]);
#pragma unroll
  for (u32 word = 0; word < Words<Value>::COUNT; word++) {
    __syncwarp();
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) room[is_loaded ? k * (WARP_SIZE + 1) + lane() : start + k] = words[k].at[word];
    __syncwarp();
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) words[k].at[word] = room[is_loaded ? start + k : k * (WARP_SIZE + 1) + lane()];
  }
#pragma unroll
  for (u32 k = 0; k < BATCH; k++) items[k] = from_words(words[k]);
}

// Every lane gets the root of the first `count` of the 32 * BATCH values from `first` on.
template <u32 BATCH, class Value, class Element, class Combine>
HOT Value reduce_window(i64 first, u32 count, Element element, Combine combine) {
  const bool is_whole = count == WARP_SIZE * BATCH;
  Value items[BATCH] = {};
#pragma unroll
  for (u32 k = 0; k < BATCH; k++)
    if (k * WARP_SIZE + lane() < count) items[k] = element(first + lane() + k * WARP_SIZE);
  turn(items, true);
  const u32 own = is_whole ? BATCH : count - u32_min(count, lane() * BATCH);
  return from_lane(reduce_lanes(reduce_items(items, own, combine), u32_div_ceil(count, BATCH), combine), 0);
}

// Every lane gets the root of an aligned run of at least one value. Lane l keeps the complete subtree of 2^l windows
// that still waits for its right side, if there is one, as bit l of a counter would. If it IS_LONG, all windows but the
// last have code of their own, which tests no count.
template <u32 BATCH, class Value, bool IS_LONG = (BATCH > 1), class Element, class Combine>
HOT Value reduce_run(i64 first, i64 count, Element element, Combine combine) {
  const u32 WINDOW = WARP_SIZE * BATCH, last = (u32)((count - 1) / WINDOW);
  Value waiting = {};
  // The last window takes in all that wait, and any other those of its own height.
  const auto take = [&](u32 window, u32 length, bool is_last) EXPANDED {
    Value value = reduce_window<BATCH, Value>(first + (i64)window * WINDOW, length, element, combine);
#pragma unroll 1
    for (u32 levels = is_last ? window : window & ~(window + 1); levels != 0; levels &= levels - 1)
      value = combine(from_lane(waiting, bits_below_lowest(levels)), value);
    if (lane() == bits_below_lowest(window + 1)) waiting = value;
    return value;
  };
  u32 window = 0;
#pragma unroll 1
  for (; IS_LONG && window < last; window++) take(window, WINDOW, false);
#pragma unroll 1
  for (;; window++) {
    const bool is_last = IS_LONG || window == last;
    const Value value = take(window, is_last ? (u32)count - last * WINDOW : WINDOW, is_last);
    if (is_last) return value;
  }
}

// The logarithm of the length of the aligned runs into which so many values are cut, if there are to be at most `runs`.
HOT u32 run_shift(i64 count, u32 runs, u32 shortest) { return u32_ilog2((u32)(count - 1) / runs | (shortest - 1)) + 1; }

// Each of `count` warps brings the part with its number. The last to come gets their root, and true.
//
// The protocol: a warp writes its part, and a fence releases that before it counts itself. The warp that counts last
// acquires the others' parts, and all else that they wrote, by a second fence.
template <class Value, class Combine>
HOT bool reduce_parts(Value *parts, u32 *arrived, u32 own, u32 count, Value &value, Combine combine) {
  u32 before = 0;
  if (lane() == 0) {
    parts[own] = value;
    __threadfence();
    before = atomicAdd(arrived, 1u);
  }
  if (from_lane(before, 0) != count - 1) return false;
  __syncwarp();
  __threadfence();
  value = reduce_run<(sizeof(Value) <= 8 ? 8 : 1), Value, false>(0, count, [=](i64 at) { return parts[at]; }, combine);
  if (lane() == 0) *arrived = 0;
  return true;
}

// Lane 0 of each of the first `warps` warps has a value, in each of `blocks` blocks. One thread finishes with the root.
template <class Value, class Combine, class Finish>
HOT void reduce_blocks(Workspace *workspace, Value value, u32 warps, u32 blocks, Combine combine, Finish finish) {
  __shared__ Words<Value> of_warps[GRID_WARPS];
  if (lane() == 0) of_warps[warp()] = to_words(value);
  __syncthreads();
  if (whole_warp() != 0) return;
  value = reduce_lanes(from_words(of_warps[lane() % GRID_WARPS]), warps, combine);
  if (blocks > 1 &&
      !reduce_parts((Value *)workspace->partials, &workspace->finished, blockIdx.x, blocks, value, combine))
    return;
  if (lane() == 0) finish(value);
}

template <u32 MOST, class Element, class Combine, class Finish>
HOT void grid_reduce(Machine *m, i64 count, Element element, Combine combine, Finish finish) {
  typedef decltype(element(0)) Value;
  constexpr u32 BATCH = limited(MOST);
  const u32 shift = run_shift(count, gridDim.x * GRID_WARPS, WARP_SIZE * BATCH), runs = (u32)((count - 1) >> shift) + 1;
  const u32 blocks = u32_div_ceil(runs, GRID_WARPS), run = blockIdx.x * GRID_WARPS + whole_warp();
  if (blockIdx.x >= blocks) return;
  const i64 first = (i64)run << shift;
  Value value = {};
  if (run < runs) value = reduce_run<BATCH, Value>(first, i64_min(count - first, 1ll << shift), element, combine);
  reduce_blocks(workspace_of(m), value, u32_min(runs - blockIdx.x * GRID_WARPS, GRID_WARPS), blocks, combine, finish);
}

// For an operator that allows any order.
template <u32 BATCH, class Element, class Combine, class Neutral, class Finish>
HOT void grid_sum(Machine *m, i64 count, Element element, Combine combine, Neutral neutral, Finish finish) {
  auto sum = neutral();
  const i64 WINDOW = GRID_BLOCK_SIZE * BATCH;
  i64 first = blockIdx.x * WINDOW;
#pragma unroll 1
  for (; BATCH > 1 && first + WINDOW <= count; first += gridDim.x * WINDOW) {
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) sum = combine(sum, element(first + threadIdx.x + k * GRID_BLOCK_SIZE));
  }
  // With batches, only the block that has come to the last window has any left.
#pragma unroll 1
  for (i64 index = first + threadIdx.x; index < count; index += (BATCH > 1 ? 1 : gridDim.x) * GRID_BLOCK_SIZE)
    sum = combine(sum, element(index));
  reduce_blocks(workspace_of(m), reduce_lanes(sum, WARP_SIZE, combine), GRID_WARPS, gridDim.x, combine, finish);
}

// Every thread of a team gets the root. LEVELS is for a team of one.
template <u32 TEAM, u32 MOST, u32 LEVELS, class Element, class Combine>
HOT auto team_reduce(Machine *m, i64 count, Element element, Combine combine) {
  typedef decltype(element(0)) Value;
  constexpr u32 BATCH = limited(MOST);
  if constexpr (TEAM == 1) {
    return reduce_alone<MOST, LEVELS>(count, element, combine);
  } else if constexpr (TEAM == WARP_SIZE) {
    return reduce_run<BATCH, Value>(0, count, element, combine);
  } else {
    __shared__ Words<Value> of_warps[GRID_WARPS];
    const u32 shift = run_shift(count, GRID_WARPS, WARP_SIZE), runs = (u32)((count - 1) >> shift) + 1;
    const i64 first = (i64)whole_warp() << shift;
    Value value = {};
    if (first < count) value = reduce_run<BATCH, Value>(first, i64_min(count - first, 1ll << shift), element, combine);
    if (lane() == 0) of_warps[warp()] = to_words(value);
    __syncthreads();
    value = from_lane(reduce_lanes(from_words(of_warps[lane() % GRID_WARPS]), runs, combine), 0);
    __syncthreads();
    return value;
  }
}
