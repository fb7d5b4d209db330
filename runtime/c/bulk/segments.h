// A tile maps as many whole segments as it holds. If their length is a power of two, they share its levels too.
BULK_LEAF void bulk_leaf(Machine *m, const BulkCall *call, u32 segment, u32 segments) {
  BulkBuffer buffer;
  const BulkPlanes planes = bulk_planes(&buffer);
  const View out = call->out;
  const u32 length = call->length, batch = BULK_TILE / length * length;
  const u32 end = u64_min((u64)(segment + segments) * length, call->cells.length);
  for (u32 first = segment * length; first < end; first += batch) {
    const u32 count = u32_min(batch, end - first);
    BulkPlanes level = bulk_map(m, call, first, count, planes), spare = bulk_advance(planes, BULK_TILE);
    if (u32_is_power_of_two(length) && count % length == 0 && (!BULK_REORDERS || length <= 64)) {
      for (u32 pairs = count / 2; pairs >= count / length; pairs /= 2) {
        bulk_pair_up(m, spare, level, pairs);
        level = spare;
        spare = bulk_advance(spare, pairs);
      }
      for (u64 k = 0; k < count / length; k++) bulk_store(m, out, segment + k, bulk_get(level, k));
      segment += count / length;
      continue;
    }
    for (u32 at = 0; at < count; at += length) {
      bulk_store(m, out, segment++, bulk_total(m, bulk_advance(level, at), u32_min(length, count - at), spare));
    }
  }
}

// A segment that is longer than a tile is a reduction of its own.
FN void bulk_divide(Machine *m, const BulkCall *call, u32 segment, u32 segments) {
  for (const u32 end = segment + segments; segment < end; segment++) {
    const u32 first = segment * call->length;
    BulkValue total;
    BulkShare share = {{bulk_reduce}, call, first, u32_min(call->length, call->cells.length - first), &total};
    bulk_reduce(m, &share.note);
    bulk_store(m, call->out, segment, total);
  }
}

HOT void bulk_run(Machine *m, BulkCall *call) {
  bulk_for_each(m, call, call->length <= BULK_TILE ? bulk_leaf : bulk_divide, call->out.length, call->length);
}
