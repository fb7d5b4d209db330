// What the CPU's bulk kernels share. The other files here are repeated for each kernel, after its `OWN` is defined,
// and these macros give each copy names of its own.

#define BulkEnv OWN(BulkEnv)
#define BulkValue OWN(BulkValue)
#define BulkPlanes OWN(BulkPlanes)
#define BulkBuffer OWN(BulkBuffer)
#define BulkCounter OWN(BulkCounter)
#define bulk_planes OWN(bulk_planes)
#define bulk_advance OWN(bulk_advance)
#define bulk_get OWN(bulk_get)
#define bulk_put OWN(bulk_put)
#define bulk_map OWN(bulk_map)
#define bulk_element OWN(bulk_element)
#define bulk_combine OWN(bulk_combine)
#define bulk_store OWN(bulk_store)
#define bulk_pair_up OWN(bulk_pair_up)
#define bulk_total OWN(bulk_total)
#define bulk_reduce_tile OWN(bulk_reduce_tile)
#define bulk_reduce OWN(bulk_reduce)
#define bulk_count_tile OWN(bulk_count_tile)
#define bulk_fill_in OWN(bulk_fill_in)
#define bulk_scan_tile OWN(bulk_scan_tile)
#define bulk_tile_totals OWN(bulk_tile_totals)
#define bulk_short_segments OWN(bulk_short_segments)
#define bulk_steal OWN(bulk_steal)
#define bulk_divide OWN(bulk_divide)
#define bulk_leaf OWN(bulk_leaf)
#define bulk_run OWN(bulk_run)

// Holds a buffer, which the frames of a recursion must not, and the operator, which the vectoriser must see.
#define BULK_LEAF static __attribute__((unused, noinline, flatten))

// Fewer cells than this are not worth another worker's while.
#define BULK_GRAIN 16384u

typedef struct {
  View cells;
  View out;
  // The length of a segment.
  u32 length;
  const void *env;
  void *scratch;
} BulkCall;

typedef void (*BulkLeaf)(Machine *, const BulkCall *, u32 first, u32 count);

// A range of a call's work. Like any note, it belongs to the thief from the steal until the join.
typedef struct {
  Note note;
  const BulkCall *call;
  u32 first;
  u32 count;
  // Where its result goes, or what to do with it.
  void *detail;
} BulkShare;

// Where the model cuts a range of two or more.
HOT u32 bulk_half(u32 count) { return 1u << u32_ilog2(count - 1); }

// A latent fork. It answers true if the caller must still do the second share, because no thief has.
HOT bool bulk_fork(Machine *m, bool is_worth_it, BulkShare *first, BulkShare *second) {
  second->note.site = FORK_SITES - 1;
  second->note.level = stack_pointer();
  const bool offers = is_worth_it && offers_fork(m, second->note.site);
  if (offers) scheduler->offer(m, &second->note);
  first->note.run(m, &first->note);
  return !offers || scheduler->join(m, &second->note);
}

typedef struct {
  BulkLeaf leaf;
  u32 grain;
} BulkLoop;

SINGLE void bulk_share_out(Machine *m, Note *note) {
  const BulkShare *share = (BulkShare *)note;
  const BulkLoop *loop = share->detail;
  if (share->count <= loop->grain) return loop->leaf(m, share->call, share->first, share->count);
  const u32 half = bulk_half(share->count);
  BulkShare lo = {{bulk_share_out}, share->call, share->first, half, share->detail};
  BulkShare hi = {{bulk_share_out}, share->call, share->first + half, share->count - half, share->detail};
  if (bulk_fork(m, true, &lo, &hi)) bulk_share_out(m, &hi.note);
}

// Gives `count` items, each of `cells` cells, to the leaf in runs that any worker may take.
HOT void bulk_for_each(Machine *m, const BulkCall *call, BulkLeaf leaf, u32 count, u32 cells) {
  if ((u64)count * cells <= BULK_GRAIN) return leaf(m, call, 0, count);
  BulkLoop loop = {leaf, u32_div_ceil(BULK_GRAIN, cells)};
  BulkShare all = {{bulk_share_out}, call, 0, count, &loop};
  bulk_share_out(m, &all.note);
}

// Part of a buffer, as a strip wants it. The strip's indices are exact, so the length only has to be enough.
HOT View bulk_view(void *cells) { return (View){.first = (Addr)cells, .length = MOST_CELLS, .rows = 1}; }

// Takes each place modulo the length. Only a tile with one out of range pays for a division.
HOT void bulk_wrap_places(u32 *places, u64 count, u32 length) {
  u32 highest = 0;
  for (u64 k = 0; k < count; k++) highest = u32_max(highest, places[k]);
  if (highest < length) return;
  if (u32_is_power_of_two(length)) {
    for (u64 k = 0; k < count; k++) places[k] &= length - 1;
  } else {
    for (u64 k = 0; k < count; k++) places[k] %= length;
  }
}
