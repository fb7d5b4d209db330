// The model's tree, level by level. Combining neighbours, and passing an odd last value up as it is, brackets a range
// exactly as cutting it at the largest power of two does. And each level is a loop that vectorises.

HOT void bulk_pair_up(Machine *m, BulkPlanes above, BulkPlanes level, u64 pairs) {
  INDEPENDENT
  for (u64 k = 0; k < pairs; k++)
    bulk_put(above, k, bulk_combine(m, bulk_get(level, 2 * k), bulk_get(level, 2 * k + 1)));
}

// `spare` has room for a tile.
HOT BulkValue bulk_total(Machine *m, BulkPlanes level, u64 count, BulkPlanes spare) {
  if (BULK_REORDERS) {
    BulkValue total = bulk_get(level, 0);
    for (u64 k = 1; k < count; k++) total = bulk_combine(m, total, bulk_get(level, k));
    return total;
  }
  while (count > 1) {
    bulk_pair_up(m, spare, level, count / 2);
    if (count % 2) bulk_put(spare, count / 2, bulk_get(level, count - 1));
    count -= count / 2;
    level = spare;
    spare = bulk_advance(spare, count);
  }
  return bulk_get(level, 0);
}

BULK_LEAF BulkValue bulk_reduce_tile(Machine *m, const BulkCall *call, u32 first, u32 count) {
  BulkBuffer buffer;
  const BulkPlanes planes = bulk_planes(&buffer), spare = bulk_advance(planes, BULK_TILE);
#if BULK_IS_POINTWISE
  // The lowest level is half of the tree, and need not be stored.
  if (!BULK_REORDERS && count % 2 == 0) {
    INDEPENDENT
    for (u64 k = 0; k < count / 2; k++)
      bulk_put(planes, k,
               bulk_combine(m, bulk_element(m, call, first + 2 * k), bulk_element(m, call, first + 2 * k + 1)));
    return bulk_total(m, planes, count / 2, spare);
  }
#endif
  return bulk_total(m, bulk_map(m, call, first, count, planes), count, spare);
}

// Leaves the share's reduction in its detail.
SINGLE void bulk_reduce(Machine *m, Note *note) {
  const BulkShare *share = (BulkShare *)note;
  BulkValue *result = share->detail;
  if (share->count <= BULK_TILE) {
    *result = bulk_reduce_tile(m, share->call, share->first, share->count);
    return;
  }
  const u32 half = bulk_half(share->count);
  BulkValue left, right;
  BulkShare lo = {{bulk_reduce}, share->call, share->first, half, &left};
  BulkShare hi = {{bulk_reduce}, share->call, share->first + half, share->count - half, &right};
  if (bulk_fork(m, hi.count >= BULK_GRAIN, &lo, &hi)) bulk_reduce(m, &hi.note);
  *result = bulk_combine(m, left, right);
}
