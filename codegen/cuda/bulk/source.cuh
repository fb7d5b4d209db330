// Where a kernel's values come from, and how many of them a thread holds at once.
//
// The emitter describes an operation as a class `Op`, with:
//
// - KIND, Env and Value: the operation, its environment, and what it makes of one index;
// - Cell and Written: what the cells that it reads and writes store; LAYOUT is the machine's name for the latter;
// - element and combine: its two functions;
// - store: writes a value to a cell, for which it may allocate BOXED_BYTES;
// - MERGE: what `combine` is, if any order and bracketing gives the same result;
// - READS_ENV: whether `element` may read memory through the environment;
// - MOST_CHUNK: the most copies of its functions that a thread's code should hold;
// - SOURCE_SLOT and OWN_SLOT: which inputs are the view that it reads, and its segment length or target; 0 for none.

enum class Bulk { Tabulate, Update, Reduce, ReduceSegments, Scan, ScanInPlace, Histogram, Scatter };
enum class Merge { InOrder, Add, Min, Max, Other };

// The host sets this from BEND_CHUNK.
#ifndef CHUNK_LIMIT
#define CHUNK_LIMIT WARP_SIZE
#endif

struct NoCell {};

// The thread that begins a job writes this, a barrier before the team reads it, and reads `result` a barrier after.
template <class Op> struct BulkJob {
  typename Op::Env env;
  View cells, out;
  // The number of indices, and the length of a segment.
  u32 count, length;
  u32 has_collided;
  Addr scratch;
  u64 scratch_words;
  typename Op::Value result;
};

// The largest chunk that the block's shared memory can transpose, and that leaves half of a thread's registers to the
// operator and the kernel. A thread holds the chunk's items, and a value for each level of the tree over them.
template <class Op, class Item> HOT constexpr u32 choose_chunk(u32 most) {
  typedef typename Op::Value Value;
  u32 chunk = 1;
  for (u32 levels = 2; 2 * chunk <= most && 2 * chunk <= Op::MOST_CHUNK && 2 * chunk <= CHUNK_LIMIT; levels++) {
    const u32 registers = 2 * chunk * Words<Item>::COUNT + levels * Words<Value>::COUNT;
    if (registers > JOB_REGISTERS / 2 || shared_bytes<Value>(2 * chunk) > JOB_SHARED_BYTES) break;
    chunk *= 2;
  }
  return chunk;
}

// The operation's own cells or indices. With `HOLDS_VALUES`, a thread needs all the values of its chunk at once.
template <class Op, bool HOLDS_VALUES> struct Input {
  typedef typename Op::Cell Cell;
  typedef typename Op::Value Value;
  static constexpr bool HAS_CELLS = !__is_empty(Cell);
  // A range has nothing to coalesce, so a thread makes its own consecutive indices.
  static constexpr bool COALESCES = HAS_CELLS;
  // The narrower of a cell and its value is transposed, unless the map has reads of its own that may coalesce.
  static constexpr bool READS_ENV = Op::READS_ENV;
  static constexpr bool MAPS_FIRST =
      HOLDS_VALUES || READS_ENV || (HAS_CELLS && Words<Value>::COUNT <= Words<Cell>::COUNT);
  static constexpr u32 CHUNK = MAPS_FIRST && Words<Value>::COUNT > Words<Cell>::COUNT
                                   ? choose_chunk<Op, Value>(WARP_SIZE)
                                   : choose_chunk<Op, Cell>(WARP_SIZE);

  typename Op::Env env;
  const Cell *cells;

  DEVICE explicit Input(const BulkJob<Op> *job) : env(job->env), cells((const Cell *)heap_at(job->cells.first)) {}

  DEVICE __forceinline__ Cell load(u64 at) const {
    if constexpr (HAS_CELLS) return cells[at];
    return {};
  }

  DEVICE __forceinline__ Value map(Machine *m, u32 at, Cell cell) const { return Op::element(m, &env, at, cell); }
};

// The results of the windows of the level below. They are too few to be worth transposing.
template <class Op> struct Partials {
  typedef typename Op::Value Cell;
  static constexpr bool COALESCES = false, READS_ENV = false, MAPS_FIRST = false;
  static constexpr u32 CHUNK = choose_chunk<Op, Cell>(4);

  Cell *cells;

  DEVICE __forceinline__ Cell load(u64 at) const { return cells[at]; }

  DEVICE __forceinline__ Cell map(Machine *m, u32 at, Cell cell) const { return cell; }
};

// A thread's items are the cells `first`, `first + PITCH` and so on, short of `first + reach`.
template <u32 CHUNK, u32 PITCH> struct Items {
  u32 first;
  i32 reach;

  // Gives the number of each item that exists, and its index.
  template <class Visit> DEVICE __forceinline__ void each(Visit visit) const {
#pragma unroll
    for (u32 k = 0; k < CHUNK; k++) {
      if ((i32)(k * PITCH) < reach) visit(k, (u64)first + k * PITCH);
    }
  }

  template <class Source> DEVICE __forceinline__ void load(const Source &source, typename Source::Cell *cells) const {
    each([&](u32 k, u64 at) { cells[k] = source.load(at); });
  }

  // It loads every cell before it uses any, so that all the loads are in flight together. The map's own loads can be
  // only if no branch parts them, so in place of an item that does not exist it maps the first one again.
  template <class Source, class Value>
  DEVICE __forceinline__ void map(Machine *m, const Source &source, Value *values) const {
    typename Source::Cell cells[CHUNK] = {};
    if constexpr (Source::READS_ENV) {
      if (reach <= 0) return;
      const auto index = [&](u32 k) { return (i32)(k * PITCH) < reach ? first + k * PITCH : first; };
#pragma unroll
      for (u32 k = 0; k < CHUNK; k++) cells[k] = source.load(index(k));
#pragma unroll
      for (u32 k = 0; k < CHUNK; k++) values[k] = source.map(m, index(k), cells[k]);
    } else {
      load(source, cells);
      each([&](u32 k, u64 at) { values[k] = source.map(m, at, cells[k]); });
    }
  }
};

// Results that need boxes go to scratch first, and get them in a pass of their own. A call of the allocator would
// cost a kernel's main loop its registers.
template <class Op> HOT constexpr bool boxes_results() { return Op::BOXED_BYTES > 0; }

// The barrier comes between the threads that wrote the values and those that read them.
template <class Op> HOT void box_results(Machine *m, BulkJob<Op> *job, Team team, const typename Op::Value *values) {
  team_barrier(team);
  auto *cells = (typename Op::Written *)heap_at(job->out.first);
#pragma unroll 1
  for (u32 at = team_thread(team); at < job->out.extents[0]; at += team_threads(team))
    Op::store(m, cells + at, values[at]);
}

// Counts, for `--stats`, the windows that a level transposes.
HOT void count_transposes(Team team, u32 windows) {
  if (team_thread(team) == 0) atomicAdd(&control->transposes, (u64)windows);
}
