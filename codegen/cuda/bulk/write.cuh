// The operations that do one thing with each index's value, in any order: a map, a histogram and a scatter.

// Neighbouring threads take neighbouring indices. Each makes several values before it uses any, so that many loads
// are in flight.
template <class Op, class Use> HOT void for_each_value(Machine *m, const BulkJob<Op> *job, Team team, Use use) {
  constexpr u32 CHUNK = Input<Op, true>::CHUNK, PLACES = BLOCK_SIZE * CHUNK;
  const Input<Op, true> source(job);
  const u32 count = job->count, windows = u32_div_ceil(count, PLACES);
#pragma unroll 1
  for (u32 number = team.block; number < windows; number += team.blocks) {
    const u32 base = number * PLACES;
    const Items<CHUNK, BLOCK_SIZE> own = {base + threadIdx.x, (i32)(u32_min(count - base, PLACES) - threadIdx.x)};
    typename Op::Value values[CHUNK] = {};
    own.map(m, source, values);
    own.each([&](u32 k, u64 at) { use(at, values[k]); });
  }
}

// One thread reads and writes each cell.
template <class Op> HOT void bulk_map(Machine *m, BulkJob<Op> *job, Team team) {
  auto *out = (typename Op::Written *)heap_at(job->out.first);
  for_each_value(m, job, team, [=](u64 at, typename Op::Value value) { Op::store(m, out + at, value); });
}

// Combines a number into a bin, indivisibly. A narrow bin's word may be shared with another view, which the swap
// leaves as it is; a block's cells are padded to whole words.
template <class Op, class T> HOT void merge_into(T *bin, T value) {
  if constexpr (sizeof(T) == 8 && Op::MERGE == Merge::Add) {
    atomicAdd((u64 *)bin, (u64)value);
  } else if constexpr (sizeof(T) == 4 && Op::MERGE == Merge::Add) {
    atomicAdd(bin, value);
  } else if constexpr (sizeof(T) >= 4 && Op::MERGE == Merge::Min) {
    atomicMin(bin, value);
  } else if constexpr (sizeof(T) >= 4 && Op::MERGE == Merge::Max) {
    atomicMax(bin, value);
  } else if constexpr (sizeof(T) == 8) {
    for (u64 seen = 0, old = 1; seen != old;) {
      old = seen;
      seen = atomicCAS((u64 *)bin, old, (u64)Op::merge((T)old, value));
    }
  } else {
    const u32 byte = (u64)bin % 4, shift = 8 * byte, mask = ~0u >> (32 - 8 * sizeof(T)) << shift;
    for (u32 seen = 0, old = 1; seen != old;) {
      old = seen;
      const u32 merged = (u32)Op::merge((T)(old >> shift), value) << shift;
      seen = atomicCAS((u32 *)((u8 *)bin - byte), old, (old & ~mask) | (merged & mask));
    }
  }
}

// If the bins fit in shared memory, and a block has more values than there are bins, each block counts into copies
// of its own. A lane keeps to one copy, so that equal keys in a warp seldom meet.
//
// The protocol: block barriers part the clearing of the copies, the atomics on them, and the reading. Only atomics
// touch the real bins until the barrier that ends the job, and relaxed ones will do, since the operator commutes.
template <class Op> HOT void bulk_histogram(Machine *m, BulkJob<Op> *job, Team team) {
  typedef typename Op::Written T;
  typedef typename Op::Value Value;
  T *bins = (T *)heap_at(job->out.first), *own = JOB_SHARED(T);
  const u32 length = job->out.extents[0];
  const u32 room = u32_min(JOB_SHARED_BYTES / sizeof(T), job->count / team.blocks) / length;
  const u32 copies = room == 0 ? 0 : u32_min(1u << u32_ilog2(room), WARP_SIZE), copy = lane() & (copies - 1);
  if (copies > 0) {
    // Whole words, for the sake of bytes.
    for (u32 at = threadIdx.x; at < u32_next_multiple_of(length * copies, 4); at += BLOCK_SIZE) own[at] = Op::NEUTRAL;
    block_barrier();
  }
  for_each_value(m, job, team, [=](u32, Value value) {
    const u32 bin = value.r0;
    if (copies > 0) {
      merge_into<Op>(own + bin * copies + copy, value.r1);
    } else {
      merge_into<Op>(bins + bin, value.r1);
    }
  });
  if (copies == 0) return;
  block_barrier();
  for (u32 bin = threadIdx.x; bin < length; bin += BLOCK_SIZE) {
    T total = Op::NEUTRAL;
    // Each lane starts at another copy, and so in another bank.
    for (u32 other = 0; other < copies; other++) total = Op::merge(total, own[bin * copies + (other ^ copy)]);
    if (total != Op::NEUTRAL) merge_into<Op>(bins + bin, total);
  }
}

// A scatter is usually a permutation, so it first writes as if it were one.
//
// The protocol, with a team barrier after each of the first two passes:
// 1. Each index writes its value, and itself as its cell's winner. Of several, any one of each is left.
// 2. An index that finds another winner has met one. It says so, and raises the winner to itself if that is lower.
// 3. If any has met another, which every thread reads alike, each winner writes its value again.
// The winners need no clearing, since only those that the first pass wrote are read.
template <class Op> HOT void bulk_scatter(Machine *m, BulkJob<Op> *job, Team team) {
  auto *out = (typename Op::Written *)heap_at(job->out.first);
  u32 *winners = (u32 *)heap_at(job->scratch);
#pragma unroll 1
  for (u32 pass = 1; pass <= 3; pass++) {
    bool has_collided = false;
    for_each_value(m, job, team, [&](u32 index, typename Op::Value value) {
      const u32 place = value.r0;
      const u32 winner = pass == 1 ? index : load_relaxed(winners + place);
      if (pass == 1) __nv_atomic_store_n(winners + place, index, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
      if (pass != 2 && winner == index) Op::store(m, out + place, value);
      if (pass == 2 && winner < index) atomicMax(winners + place, index);
      has_collided |= pass == 2 && winner != index;
    });
    if (__any_sync(ALL_LANES, has_collided) && lane() == 0) atomicMax(&job->has_collided, 1u);
    if (pass < 3) team_barrier(team);
    if (pass == 2 && load_relaxed(&job->has_collided) == 0) break;
  }
}
