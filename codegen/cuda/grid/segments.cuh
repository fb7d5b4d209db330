// Maps in which each iteration reduces one segment. `length` gives its count, which may be zero, and `finish` then gets
// any value.

// Each segment has `parts` warps, which take an aligned run each. Those that it does not need leave at once.
template <u32 MOST, class Element, class Combine, class Length, class Finish>
HOT void grid_segments(Machine *m, i64 segments, u32 parts, Element element, Combine combine, Length length,
                       Finish finish) {
  typedef decltype(element(0, 0)) Value;
  constexpr u32 BATCH = limited(MOST);
  const u32 own = blockIdx.x * GRID_WARPS + whole_warp(), segment = own / parts, part = own % parts;
  if (segment >= segments) return;
  const i64 count = length(segment), some = i64_max(count, 1);
  const u32 shift = run_shift(some, parts, WARP_SIZE * BATCH), runs = (u32)((some - 1) >> shift) + 1;
  if (part >= runs) return;
  const i64 first = (i64)part << shift;
  const auto in_segment = [&](i64 index) EXPANDED { return element(segment, index); };
  Value value = {};
  if (count > 0) value = reduce_run<BATCH, Value>(first, i64_min(count - first, 1ll << shift), in_segment, combine);
  Workspace *const workspace = workspace_of(m);
  if (parts > 1 && runs > 1 &&
      !reduce_parts((Value *)workspace->partials + (own - part), &workspace->arrived[segment], part, runs, value,
                    combine))
    return;
  if (lane() == 0) finish(segment, value);
}

// For segments of at most 32 values. A warp computes those of `share` segments with neighbouring lanes on neighbouring
// values, and lays them out in ROOM words for each word of a value. Then each lane reduces a segment.
template <u32 BATCH, u32 ROOM, class Element, class Combine, class Length, class Finish>
HOT void grid_short_segments(Machine *m, i64 segments, u32 longest, u32 share, Element element, Combine combine,
                             Length length, Finish finish) {
  typedef decltype(element(0, 0)) Value;
  constexpr u32 WORDS = Words<Value>::COUNT;
  const i64 first = (i64)(blockIdx.x * GRID_WARPS + whole_warp()) * share;
  if (first >= segments) return;
  // An odd pitch puts the segments in different banks.
  const u32 here = (u32)i64_min(segments - first, share), pitch = longest | 1, inverse = 65535 / longest + 1;
  const auto room = shared_cells<u32>(dynamic_shared() + 4 * WORDS * ROOM * warp());
#pragma unroll 1
  for (u32 done = 0; done < here * longest; done += BATCH * WARP_SIZE) {
    Value items[BATCH] = {};
    u32 places[BATCH];
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
      const u32 number = done + k * WARP_SIZE + lane(), row = number * inverse >> 16, index = number - row * longest;
      places[k] = row < here ? row * pitch + index : ROOM;
      if (row < here && index < length(first + row)) items[k] = element(first + row, index);
    }
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) {
#pragma unroll
      for (u32 word = 0; word < WORDS; word++)
        if (places[k] < ROOM) room[word * ROOM + places[k]] = to_words(items[k]).at[word];
    }
  }
  __syncwarp();
  if (lane() >= here) return;
  const auto laid_out = [&](i64 index) EXPANDED {
    Words<Value> words;
#pragma unroll
    for (u32 word = 0; word < WORDS; word++) words.at[word] = room[word * ROOM + lane() * pitch + (u32)index];
    return from_words(words);
  };
  const i64 count = length(first + lane());
  finish(first + lane(), count > 0 ? reduce_alone<4, 3>(count, laid_out, combine) : Value{});
}
