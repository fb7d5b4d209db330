// Reduces `segments` whole segments, all at once, and gives their totals. `spare` has room for a tile.
HOT BulkPlanes bulk_short_segments(Machine *m, BulkPlanes level, u32 segments, u32 length, BulkPlanes spare) {
  if (u32_is_power_of_two(length)) {
    for (u32 pairs = segments * length / 2; pairs >= segments; pairs /= 2) {
      bulk_pair_up(m, spare, level, pairs);
      level = spare;
      spare = bulk_advance(spare, pairs);
    }
    return level;
  }
  // Laid out a place at a time, the segments are the lanes of a vector.
  for (u32 place = 0; place < length; place++) {
    for (u32 k = 0; k < segments; k++) bulk_put(spare, place * segments + k, bulk_get(level, k * length + place));
  }
  for (u32 step = 1; step < length; step *= 2) {
    for (u32 place = 0; place + step < length; place += 2 * step) {
      const BulkPlanes left = bulk_advance(spare, place * segments), right = bulk_advance(left, step * segments);
      INDEPENDENT
      for (u64 k = 0; k < segments; k++) bulk_put(left, k, bulk_combine(m, bulk_get(left, k), bulk_get(right, k)));
    }
  }
  return spare;
}

// A tile maps as many whole segments as it holds.
BULK_LEAF void bulk_leaf(Machine *m, const BulkCall *call, u32 segment, u32 segments) {
  BulkBuffer buffer;
  const BulkPlanes planes = bulk_planes(&buffer), spare = bulk_advance(planes, BULK_TILE);
  const View out = call->out;
  const u32 length = call->length, batch = BULK_TILE / length * length;
  const u32 end = u64_min((u64)(segment + segments) * length, call->cells.length);
  const bool are_short = length <= 32 || (!BULK_REORDERS && u32_is_power_of_two(length));
  for (u32 first = segment * length; first < end; first += batch) {
    const u32 count = u32_min(batch, end - first), together = are_short ? count / length : 0;
    const BulkPlanes values = bulk_map(m, call, first, count, planes);
    if (together > 0) {
      const BulkPlanes totals = bulk_short_segments(m, values, together, length, spare);
      for (u64 k = 0; k < together; k++) bulk_store(m, out, segment + k, bulk_get(totals, k));
      segment += together;
    }
    for (u32 at = together * length; at < count; at += length) {
      bulk_store(m, out, segment++, bulk_total(m, bulk_advance(values, at), u32_min(length, count - at), spare));
    }
  }
}

// A segment that is longer than a tile is a reduction of its own.
SINGLE void bulk_divide(Machine *m, const BulkCall *call, u32 segment, u32 segments) {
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
