// Reductions in one launch. Each warp reduces its share, each block its warps, and the last block to end all the
// blocks.
//
// In the fixed bracketing every subtree covers an aligned run of a power of two, cut short by the count. So a lane, a
// warp and a block each take such a run, and a right side that starts past the count is left out.

#define GRID_WARPS (GRID_BLOCK_SIZE / WARP_SIZE)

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

// Lane 0 gets the root of the first `count` of the 32 * BATCH values from `first` on.
//
// Loads coalesce if item k of a lane is value 32k + lane, so each item is a row. Two rows take one shuffle to go up a
// level together: the lanes with the gap's bit clear go on with the first row, and the others with the second.
template <u32 BATCH, class Value, class Element, class Combine>
HOT Value reduce_window(i64 first, u32 count, Element element, Combine combine) {
  Value items[BATCH] = {};
#pragma unroll
  for (u32 k = 0; k < BATCH; k++)
    if (k * WARP_SIZE + lane() < count) items[k] = element(first + lane() + k * WARP_SIZE);
#pragma unroll
  for (u32 gap = 1; gap < BATCH; gap *= 2) {
    const bool is_right = lane() & gap;
#pragma unroll
    for (u32 k = 0; 2 * k + 1 < BATCH; k++) {
      if (2 * k * gap >= BATCH) continue;
      const Value own = is_right ? items[2 * k + 1] : items[2 * k];
      const Value other = from_lane(is_right ? items[2 * k] : items[2 * k + 1], lane() ^ gap);
      const u32 row = 2 * k * gap + lane() % (2 * gap), column = lane() - lane() % (2 * gap);
      items[k] = is_right ? other : own;
      if (row * WARP_SIZE + column + gap < count) items[k] = combine(items[k], is_right ? own : other);
    }
  }
  // A lane now has BATCH columns of row `lane % BATCH`. The rest of each row comes first, and then the rows.
  Value value = items[0];
#pragma unroll
  for (u32 span = BATCH; span < WARP_SIZE * BATCH; span *= 2) {
    const u32 gap = span < WARP_SIZE ? span : span / WARP_SIZE,
              start = lane() % BATCH * WARP_SIZE + lane() / BATCH * BATCH;
    const Value right = from_lane(value, lane() + gap);
    if (start % (2 * span) == 0 && start + span < count) value = combine(value, right);
  }
  return value;
}

// Every lane gets the root of an aligned run of at least one value. Lane l keeps the complete subtree of 2^l windows
// that still waits for its right side, if there is one, as bit l of a counter would.
template <u32 BATCH, class Value, class Element, class Combine>
HOT Value reduce_run(i64 first, i64 count, Element element, Combine combine) {
  const u32 WINDOW = WARP_SIZE * BATCH, last = (u32)((count - 1) / WINDOW);
  Value waiting = {};
#pragma unroll 1
  for (u32 window = 0;; window++) {
    const i64 done = (i64)window * WINDOW;
    Value value =
        from_lane(reduce_window<BATCH, Value>(first + done, (u32)i64_min(count - done, WINDOW), element, combine), 0);
    // The last window takes in all that wait, and any other those of its own height.
#pragma unroll 1
    for (u32 levels = window == last ? window : window & ~(window + 1); levels != 0; levels &= levels - 1)
      value = combine(from_lane(waiting, bits_below_lowest(levels)), value);
    if (window == last) return value;
    if (lane() == bits_below_lowest(window + 1)) waiting = value;
  }
}

// Lane 0 of each of the first `warps` warps has a value, in each of `blocks` blocks. One thread finishes with the root.
//
// The protocol: a block writes its part, and a fence releases that before it counts itself. The block that counts last
// acquires the others' parts, and all else that they wrote, by a second fence.
template <class Value, class Combine, class Finish>
HOT void reduce_blocks(Workspace *workspace, Value value, u32 warps, u32 blocks, Combine combine, Finish finish) {
  __shared__ Words<Value> of_warps[GRID_WARPS];
  if (lane() == 0) of_warps[warp()] = to_words(value);
  __syncthreads();
  if (warp() != 0) return;
  value = reduce_lanes(from_words(of_warps[lane() % GRID_WARPS]), warps, combine);
  if (blocks > 1) {
    Value *parts = (Value *)workspace->partials;
    u32 before = 0;
    if (lane() == 0) {
      parts[blockIdx.x] = value;
      __threadfence();
      before = atomicAdd(&workspace->finished, 1u);
    }
    if (from_lane(before, 0) != blocks - 1) return;
    __syncwarp();
    __threadfence();
    value =
        reduce_run<(sizeof(Value) <= 8 ? 8 : 1), Value>(0, blocks, [=](i64 block) { return parts[block]; }, combine);
    if (lane() == 0) workspace->finished = 0;
  }
  if (lane() == 0) finish(value);
}

template <u32 BATCH, class Value, class Element, class Combine, class Finish>
HOT void grid_reduce(Workspace *workspace, i64 count, Element element, Combine combine, Finish finish) {
  const u32 last = (u32)(count - 1);
  const u32 shift = u32_ilog2(u32_max(u32_next_power_of_two(last / (gridDim.x * GRID_WARPS) + 1), WARP_SIZE * BATCH));
  const u32 runs = (last >> shift) + 1, blocks = u32_div_ceil(runs, GRID_WARPS), run = blockIdx.x * GRID_WARPS + warp();
  if (blockIdx.x >= blocks) return;
  const i64 first = (i64)run << shift;
  Value value = {};
  if (run < runs) value = reduce_run<BATCH, Value>(first, i64_min(count - first, 1ll << shift), element, combine);
  reduce_blocks(workspace, value, u32_min(runs - blockIdx.x * GRID_WARPS, GRID_WARPS), blocks, combine, finish);
}

// For an operator that allows any order.
template <u32 BATCH, class Value, class Element, class Combine, class Finish>
HOT void grid_sum(Workspace *workspace, i64 count, Value sum, Element element, Combine combine, Finish finish) {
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
  reduce_blocks(workspace, reduce_lanes(sum, WARP_SIZE, combine), GRID_WARPS, gridDim.x, combine, finish);
}
