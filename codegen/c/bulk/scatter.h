// A scatter is usually a permutation, whose writes can go in any order. So workers write at once and mark the cells
// that they write. If there are as many marks as values, no two met. Otherwise one worker writes them all again, in
// order, over whatever the race left.

BULK_LEAF void bulk_leaf(Machine *m, const BulkCall *call, u32 first, u32 count) {
  BulkBuffer buffer;
  const View out = call->out;
  u8 *marks = call->scratch;
  while (count > 0) {
    const u32 some = u32_min(BULK_TILE, count);
    const BulkPlanes values = bulk_map(m, call, first, some, bulk_planes(&buffer));
    bulk_wrap_places(values.r0, some, out.length);
    _Pragma("GCC unroll 4") for (u64 k = 0; k < some; k++) {
      const BulkValue value = bulk_get(values, k);
      bulk_store(m, out, value.r0, value);
      if (marks) __atomic_store_n(marks + value.r0, 1, __ATOMIC_RELAXED);
    }
    first += some;
    count -= some;
  }
}

HOT void bulk_run(Machine *m, BulkCall *call, u32 count) {
  const u32 length = call->out.length;
  if (count >= 8 * BULK_GRAIN && count <= length && length / 8 <= count && gate_is_open(m)) {
    const u64 words = u32_div_ceil(length, 8);
    const Addr marks = Machine_allocate_zeroed(m, words);
    call->scratch = heap_at(marks);
    bulk_for_each(m, call, bulk_leaf, count, 1);
    call->scratch = 0;
    u32 marked = 0;
    for (u32 word = 0; word < words; word++) marked += u64_count_ones(Machine_load(m, Addr_word(marks, word)));
    Machine_deallocate(m, marks, words);
    if (marked == count) return;
  }
  bulk_leaf(m, call, 0, count);
}
