// Scans in the fixed bracketing, which read and write each cell once.
//
// The *node* of the value numbered n - 1 is the subtree that ends with it and is as long as the lowest bit of n. Its
// prefix is that of the value before the node, combined with the node. So a sweep up makes the nodes, and a sweep down
// the prefixes. Lanes, warps and blocks each do this with the totals of those below them.

// The prefix before some values, unless they are the first; and that of their last, if none of them is missing.
template <class Value> struct Ends {
  bool has_before;
  Value before, last;
};

// Among the first WIDTH lanes, of which `count` have a value.
template <u32 WIDTH, class Value, class Combine> HOT Value sweep_lanes_up(Value node, u32 count, Combine combine) {
#pragma unroll
  for (u32 gap = 1; gap < WIDTH; gap *= 2) {
    const Value left = from_lane(node, lane() - gap);
    if ((lane() + 1) % (2 * gap) == 0 && lane() < count) node = combine(left, node);
  }
  return node;
}

// Gives each lane the ends of the values that it stands for.
template <u32 WIDTH, class Value, class Combine>
HOT Ends<Value> sweep_lanes_down(Value node, u32 count, Ends<Value> ends, Combine combine) {
  if (lane() == WIDTH - 1) node = ends.last;
#pragma unroll
  for (u32 gap = WIDTH / 2; gap > 0; gap /= 2) {
    const Value left = from_lane(node, lane() - gap);
    if ((lane() + 1) % (2 * gap) == gap && lane() < count && (lane() >= gap || ends.has_before))
      node = combine(lane() >= gap ? left : ends.before, node);
  }
  const Value left = from_lane(node, lane() - 1);
  return {lane() > 0 || ends.has_before, lane() > 0 ? left : ends.before, node};
}

// The first `count` of 32 * BATCH values, in one warp. Between `load` and `store` each lane has BATCH neighbours.
template <u32 BATCH, class Value> struct Window {
  i64 first;
  u32 count;
  Value items[BATCH];

  // Gives every lane the total, if no value is missing.
  template <class Element, class Combine> DEVICE EXPANDED Value load(Element element, Combine combine) {
#pragma unroll
    for (u32 k = 0; k < BATCH; k++)
      if (k * WARP_SIZE + lane() < count) items[k] = element(first + lane() + k * WARP_SIZE);
    turn(items, true);
#pragma unroll
    for (u32 gap = 1; gap < BATCH; gap *= 2) {
#pragma unroll
      for (u32 k = 0; k < BATCH; k++)
        if ((k + 1) % (2 * gap) == 0 && lane() * BATCH + k < count) items[k] = combine(items[k - gap], items[k]);
    }
    items[BATCH - 1] = sweep_lanes_up<WARP_SIZE>(items[BATCH - 1], count / BATCH, combine);
    return from_lane(items[BATCH - 1], WARP_SIZE - 1);
  }

  template <class Combine, class Put> DEVICE EXPANDED void store(Ends<Value> ends, Combine combine, Put put) {
    ends = sweep_lanes_down<WARP_SIZE>(items[BATCH - 1], count / BATCH, ends, combine);
    items[BATCH - 1] = ends.last;
#pragma unroll
    for (u32 gap = BATCH / 2; gap > 0; gap /= 2) {
#pragma unroll
      for (u32 k = 0; k < BATCH; k++)
        if ((k + 1) % (2 * gap) == gap && lane() * BATCH + k < count && (k >= gap || ends.has_before))
          items[k] = combine(k >= gap ? items[k - gap] : ends.before, items[k]);
    }
    turn(items, false);
#pragma unroll
    for (u32 k = 0; k < BATCH; k++)
      if (k * WARP_SIZE + lane() < count) put(first + lane() + k * WARP_SIZE, items[k]);
  }
};

// The ends of one of many equal pieces, in a warp. The pieces before it have a node for each bit of its number, and
// `fetch` gives lane l the one for bit l. Its own node goes to `publish` before it asks for those that are no part of
// that, so that no chain of waits is longer than the tree is high.
template <class Value, class Combine, class Fetch, class Publish>
HOT Ends<Value> ends_of_piece(u32 number, bool is_whole, Value node, Combine combine, Fetch fetch, Publish publish) {
  const u32 within = number & ~(number + 1);
  Value earlier = {};
  if (within >> lane() & 1) earlier = fetch();
  if (is_whole) {
#pragma unroll 1
    for (u32 level = 0; within >> level & 1; level++) node = combine(from_lane(earlier, level), node);
    publish(node);
  }
  if ((number ^ within) >> lane() & 1) earlier = fetch();
  Ends<Value> ends = {false, {}, node};
#pragma unroll 1
  for (u32 levels = number; levels != 0; ends.has_before = true) {
    const u32 level = u32_ilog2(levels);
    const Value next = from_lane(earlier, level);
    ends.before = ends.has_before ? combine(ends.before, next) : next;
    levels ^= 1u << level;
    if (levels == within && is_whole) ends.last = combine(ends.before, node);
  }
  return ends;
}

// What a block leaves for later ones. A fence releases the value before the flag is set.
template <class Value> struct Published {
  u32 is_ready;
  Value value;
};

// `shared` starts as zeros. It has a count of the blocks that have begun, and then a node for each. A block takes its
// piece from that count, so it waits only for blocks that are running or done.
template <u32 BATCH, class Element, class Combine, class Put>
HOT void grid_scan(Machine *m, i64 count, View shared, Element element, Combine combine, Put put) {
  typedef decltype(element(0)) Value;
  constexpr u32 WINDOW = WARP_SIZE * BATCH, PIECE = GRID_WARPS * WINDOW;
  __shared__ u32 piece;
  __shared__ Words<Value> totals[GRID_WARPS];
  __shared__ Words<Ends<Value>> ends[GRID_WARPS];
  Published<Value> *const nodes = (Published<Value> *)heap_at(shared.first + 8);
  if (threadIdx.x == 0) piece = atomicAdd((u32 *)heap_at(shared.first), 1u);
  __syncthreads();
  // It is undefined if the first thread has left, on seeing that another block has stopped the run.
  const u32 number = u32_min(piece, gridDim.x - 1);
  const u32 here = (u32)i64_min(count - (i64)number * PIECE, PIECE), before = warp() * WINDOW;
  Window<BATCH, Value> window = {(i64)number * PIECE + before, here > before ? u32_min(here - before, WINDOW) : 0, {}};
  const Value total = window.load(element, combine);
  if (lane() == 0) totals[warp()] = to_words(total);
  __syncthreads();
  if (whole_warp() == 0) {
    const auto fetch = [&]() EXPANDED {
      Published<Value> *const node = &nodes[(number >> lane() << lane()) - 1];
      while (!__nv_atomic_load_n(&node->is_ready, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE)) {
        if (__nv_atomic_load_n(&workspace_of(m)->failed, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE)) leave_kernel();
        __nanosleep(20);
      }
      return node->value;
    };
    const auto publish = [&](Value node) EXPANDED {
      if (lane() != 0) return;
      nodes[number].value = node;
      __threadfence();
      atomicExch(&nodes[number].is_ready, 1u);
    };
    const Value node = sweep_lanes_up<GRID_WARPS>(from_words(totals[lane() % GRID_WARPS]), here / WINDOW, combine);
    const Ends<Value> of_block =
        ends_of_piece(number, here == PIECE, from_lane(node, GRID_WARPS - 1), combine, fetch, publish);
    const Ends<Value> of_warp = sweep_lanes_down<GRID_WARPS>(node, here / WINDOW, of_block, combine);
    if (lane() < GRID_WARPS) ends[lane()] = to_words(of_warp);
  }
  __syncthreads();
  window.store(from_words(ends[warp()]), combine, put);
}

// A block leaves it to its first warp. `get` reads back what `put` wrote.
template <u32 TEAM, u32 BATCH, u32 LEVELS, class Element, class Combine, class Put, class Get>
HOT void team_scan(Machine *m, i64 count, Element element, Combine combine, Put put, Get get) {
  typedef decltype(element(0)) Value;
  if constexpr (TEAM == 1) {
    Waiting<LEVELS + 1, Value> waiting;
#pragma unroll 1
    for (u32 index = 0; index < count; index++) {
      Value node = element(index);
#pragma unroll 1
      for (u32 bits = index; bits & 1; bits /= 2) node = combine(waiting.pop(), node);
      waiting.push(node);
      const u32 before = index & (index + 1);
      put(index, before ? combine(get(before - 1), node) : node);
    }
  } else if (TEAM == WARP_SIZE || whole_warp() == 0) {
    constexpr u32 WINDOW = WARP_SIZE * BATCH;
    Value kept = {};
#pragma unroll 1
    for (u32 number = 0; (i64)number * WINDOW < count; number++) {
      Window<BATCH, Value> window = {(i64)number * WINDOW, (u32)i64_min(count - (i64)number * WINDOW, WINDOW), {}};
      const auto keep = [&](Value node) EXPANDED { kept = lane() == bits_below_lowest(number + 1) ? node : kept; };
      const auto fetch = [&]() EXPANDED { return kept; };
      const Value total = window.load(element, combine);
      window.store(ends_of_piece(number, window.count == WINDOW, total, combine, fetch, keep), combine, put);
    }
  }
}
