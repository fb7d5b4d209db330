// The operator commutes, so a thief counts its share into bins of its own, and the owner adds those in after the join.
// Work that nobody steals costs no bins.

BULK_LEAF void bulk_leaf(Machine *m, const BulkCall *call, u32 first, u32 count, BULK_CELL *bins) {
  BulkBuffer buffer;
  const u32 length = call->out.length;
  while (count > 0) {
    const u32 some = u32_min(BULK_TILE, count);
    const BulkPlanes values = bulk_map(m, call, first, some, bulk_planes(&buffer));
    bulk_wrap_places(values.r0, some, length);
    _Pragma("GCC unroll 4") for (u64 k = 0; k < some; k++) {
      bins[values.r0[k]] = BULK_OPERATOR(bins[values.r0[k]], values.r1[k]);
    }
    first += some;
    count -= some;
  }
}

SINGLE void bulk_steal(Machine *m, Note *note);

// The share's detail is its bins.
SINGLE void bulk_divide(Machine *m, Note *note) {
  const BulkShare *share = (BulkShare *)note;
  const u32 length = share->call->out.length, half = share->count / 2;
  BULK_CELL *bins = share->detail;
  if (half < BULK_GRAIN || half / 2 < length) return bulk_leaf(m, share->call, share->first, share->count, bins);
  BulkShare lo = {{bulk_divide}, share->call, share->first, half, bins};
  BulkShare hi = {{bulk_steal}, share->call, share->first + half, share->count - half, bins};
  if (bulk_fork(m, true, &lo, &hi)) return bulk_divide(m, &hi.note);
  const BULK_CELL *stolen = hi.detail;
  for (u64 bin = 0; bin < length; bin++) bins[bin] = BULK_OPERATOR(bins[bin], stolen[bin]);
  Machine_deallocate(m, (Addr)stolen, u64_div_ceil(length * sizeof(BULK_CELL), 8));
}

SINGLE void bulk_steal(Machine *m, Note *note) {
  BulkShare *share = (BulkShare *)note;
  const u32 length = share->call->out.length;
  BULK_CELL *bins = share->detail = heap_at(Machine_allocate(m, u64_div_ceil(length * sizeof(BULK_CELL), 8)));
  for (u64 bin = 0; bin < length; bin++) bins[bin] = BULK_NEUTRAL;
  bulk_divide(m, note);
}

HOT void bulk_run(Machine *m, BulkCall *call, u32 count) {
  BulkShare all = {{bulk_divide}, call, 0, count, heap_at(call->out.first)};
  bulk_divide(m, &all.note);
}
