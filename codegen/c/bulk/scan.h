// A scan goes up each tile's tree and down again. The prefix that ends a whole tile has a larger block in it than the
// tile knows, so a counter over the tiles' totals supplies that.
//
// Alone, a worker makes one pass. With helpers, a first pass finds the totals, so that any tile can go in any order.

// The maximal aligned blocks of the tiles so far, largest first, and the prefix that ends with each.
typedef struct {
  u32 tiles;
  BulkValue blocks[32];
  BulkValue prefixes[32];
} BulkCounter;

// Counts one more tile, and gives the prefix that ends with it.
HOT BulkValue bulk_count_tile(Machine *m, BulkCounter *counter, BulkValue block) {
  u32 top = u32_count_ones(counter->tiles);
  for (u32 carry = counter->tiles++; carry % 2; carry /= 2) block = bulk_combine(m, counter->blocks[--top], block);
  counter->blocks[top] = block;
  return counter->prefixes[top] = top ? bulk_combine(m, counter->prefixes[top - 1], block) : block;
}

// A level's prefixes, from its blocks and the prefixes of the level above. `to` may be `level`.
HOT void bulk_fill_in(Machine *m, BulkPlanes to, BulkPlanes level, BulkPlanes above, u64 count,
                      const BulkValue *before) {
  bulk_put(to, 0, before ? bulk_combine(m, *before, bulk_get(level, 0)) : bulk_get(level, 0));
  INDEPENDENT
  for (u64 k = 0; k < (count - 1) / 2; k++) {
    const BulkValue odd = bulk_get(above, k), even = bulk_combine(m, odd, bulk_get(level, 2 * k + 2));
    bulk_put(to, 2 * k + 1, odd);
    bulk_put(to, 2 * k + 2, even);
  }
  if (count % 2 == 0) bulk_put(to, count - 1, bulk_get(above, count / 2 - 1));
}

// Gives the tile's last prefix. If the tile is whole, that is `after`, or else comes from the counter.
BULK_LEAF BulkValue bulk_scan_tile(Machine *m, const BulkCall *call, u32 first, const BulkValue *before,
                                   const BulkValue *after, BulkCounter *counter) {
  BulkBuffer buffer;
  const BulkPlanes planes = bulk_planes(&buffer);
  const u32 count = u32_min(BULK_TILE, call->out.length - first);
#if BULK_STORES_WIRE
  const BulkPlanes out = bulk_advance((BulkPlanes){heap_at(call->out.first)}, first);
#else
  const BulkPlanes out = planes;
#endif
  const BulkPlanes values = bulk_map(m, call, first, count, planes);
  if (BULK_REORDERS) {
    BulkValue prefix = before ? bulk_combine(m, *before, bulk_get(values, 0)) : bulk_get(values, 0);
    bulk_put(out, 0, prefix);
    _Pragma("GCC unroll 8") for (u64 k = 1; k < count; k++) {
      prefix = bulk_combine(m, prefix, bulk_get(values, k));
      bulk_put(out, k, prefix);
    }
  } else {
#define LEVEL(height) ((height) ? bulk_advance(planes, 2 * BULK_TILE - (2 * BULK_TILE >> (height))) : values)
    u32 height = 0;
    for (; count >> height > 1; height++) bulk_pair_up(m, LEVEL(height + 1), LEVEL(height), count >> (height + 1));
    if (count == BULK_TILE) {
      bulk_put(LEVEL(height), 0, after ? *after : bulk_count_tile(m, counter, bulk_get(LEVEL(height), 0)));
    } else {
      height++;
    }
    while (height-- > 0) {
      bulk_fill_in(m, height ? LEVEL(height) : out, LEVEL(height), LEVEL(height + 1), count >> height, before);
    }
#undef LEVEL
  }
  for (u32 k = 0; !BULK_STORES_WIRE && k < count; k++) bulk_store(m, call->out, first + k, bulk_get(out, k));
  return bulk_get(out, count - 1);
}

SINGLE void bulk_tile_totals(Machine *m, const BulkCall *call, u32 tile, u32 tiles) {
  BulkValue *totals = call->scratch;
  for (; tiles > 0; tile++, tiles--) totals[tile] = bulk_reduce_tile(m, call, tile * BULK_TILE, BULK_TILE);
}

SINGLE void bulk_leaf(Machine *m, const BulkCall *call, u32 tile, u32 tiles) {
  const BulkValue *ends = call->scratch;
  for (; tiles > 0; tile++, tiles--)
    bulk_scan_tile(m, call, tile * BULK_TILE, tile ? ends + tile - 1 : 0, ends + tile, 0);
}

HOT void bulk_run(Machine *m, BulkCall *call) {
  const u32 count = call->out.length, whole = count / BULK_TILE;
  BulkCounter counter;
  counter.tiles = 0;
  if (count < 8 * BULK_GRAIN || !gate_is_open(m)) {
    BulkValue last = bulk_scan_tile(m, call, 0, 0, 0, &counter);
    for (u32 first = BULK_TILE; first < count; first += BULK_TILE)
      last = bulk_scan_tile(m, call, first, &last, 0, &counter);
    return;
  }
  const u64 words = u64_div_ceil(whole * sizeof(BulkValue), 8);
  BulkValue *ends = call->scratch = heap_at(Machine_allocate(m, words));
  bulk_for_each(m, call, bulk_tile_totals, whole, BULK_TILE);
  for (u32 tile = 0; tile < whole; tile++) ends[tile] = bulk_count_tile(m, &counter, ends[tile]);
  bulk_for_each(m, call, bulk_leaf, u32_div_ceil(count, BULK_TILE), BULK_TILE);
  Machine_deallocate(m, (Addr)ends, words);
}
