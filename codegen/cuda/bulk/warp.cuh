// Moving values between the threads of a block, for the bulk kernels.
//
// Every thread of a block goes through the same windows of an operation, with or without cells of its own, and no
// collective is under a condition that differs within a warp. So the mask is always the whole warp.

#define WARPS (BLOCK_SIZE / WARP_SIZE)

// A job's shared memory is two rows of the warps' totals, and then each warp's room to transpose. That has a spare
// word after every 32, so that neither order of access has two lanes in one bank.
template <class Value> HOT constexpr u32 shared_bytes(u32 chunk) {
  return 2 * WARPS * sizeof(Words<Value>) + WARPS * (WARP_SIZE + 1) * chunk * 4;
}

// Gives lane w the value of the `giver` lane of warp w.
//
// The protocol: a warp writes its slot before the barrier, and any reads it after. Windows take the two rows in turn,
// so a row is written again only after the next window's barrier, which each of its readers has reached. A team
// barrier lies between one run of windows and the next.
template <class Value> HOT Value gather_warps(Value value, u32 giver, u32 turn) {
  Words<Value> *row = JOB_SHARED(Words<Value>) + turn % 2 * WARPS;
  if (lane() == giver) row[warp()] = to_words(value);
  block_barrier();
  return from_words(row[lane() % WARPS]);
}

// A warp's cells lie in its registers either *striped*, item k of a lane being cell 32k + lane, which is how loads and
// stores coalesce, or in *chunks*, item k being cell `start` + k. This goes from one to the other, a word at a time.
//
// The protocol: no other warp touches the room. One `__syncwarp` orders the writes after the reads that came before,
// and the other orders them before the reads that follow.
template <class Value, bool TO_CHUNKS, class T, u32 CHUNK> HOT void transpose(T (&items)[CHUNK], u32 start) {
  u32 *room = JOB_SHARED(u32) + shared_bytes<Value>(0) / 4 + warp() * (WARP_SIZE + 1) * CHUNK;
  const auto slot = [=](bool is_striped, u32 k) -> u32 & {
    return room[is_striped ? lane() + k * (WARP_SIZE + 1) : start + k + (start + k) / WARP_SIZE];
  };
  Words<T> words[CHUNK];
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) words[k] = to_words(items[k]);
#pragma unroll
  for (u32 word = 0; word < Words<T>::COUNT; word++) {
    __syncwarp(ALL_LANES);
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) slot(TO_CHUNKS, k) = words[k].at[word];
    __syncwarp(ALL_LANES);
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) words[k].at[word] = slot(!TO_CHUNKS, k);
  }
#pragma unroll
  for (u32 k = 0; k < CHUNK; k++) items[k] = from_words(words[k]);
}
