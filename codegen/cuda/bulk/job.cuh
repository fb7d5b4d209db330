// A bulk operation as a job. The thread that entered it makes its result's block and its scratch, and takes the result
// back into the net, so the host takes no part.

template <class Op> HOT constexpr bool is_any_of(Bulk a, Bulk b) { return Op::KIND == a || Op::KIND == b; }

// The sizes of a call. Its `count` is zero if the model should run instead, as the cheaper.
struct BulkShape {
  View source, target;
  u32 count, length;
  u32 new_cells;
  u64 scratch_words;
};

// Only reads the slots.
template <class Op> HOT BulkShape bulk_shape(Machine *m, Addr slots) {
  // The model of a deposit is one fused loop, and those of the others are nets with a fork for each cell.
  constexpr bool DEPOSITS = is_any_of<Op>(Bulk::Histogram, Bulk::Scatter);
  constexpr u32 FEWEST = DEPOSITS ? 128 : 16;
  const auto number = [=](u32 slot) { return (u32)Term_payload(Machine_term_at(m, Addr_word(slots, slot))); };
  const auto view = [=](u32 slot) { return Machine_unbox_view(m, Machine_term_at(m, Addr_word(slots, slot))); };
  BulkShape shape = {};
  shape.count = number(0);
  if constexpr (Op::SOURCE_SLOT != 0) shape.source = view(Op::SOURCE_SLOT);
  if constexpr (DEPOSITS) shape.target = view(Op::OWN_SLOT);
  shape.length = Op::KIND == Bulk::ReduceSegments ? u32_min(number(Op::OWN_SLOT), shape.count) : shape.count;
  // A scatter's scratch is as long as its array.
  const bool is_sparse = Op::KIND == Bulk::Scatter && shape.count < shape.target.extents[0] / 256;
  // The indices of a job stay clear of wrapping.
  const bool is_too_long = shape.count > LONGEST_ARRAY || shape.target.extents[0] > LONGEST_ARRAY;
  if (shape.count < FEWEST || is_sparse || is_too_long) return {};

  u64 scratch_bytes = 0;
  if constexpr (is_any_of<Op>(Bulk::Reduce, Bulk::ReduceSegments))
    scratch_bytes = reduce_scratch<Op>(shape.count, shape.length) * sizeof(typename Op::Value);
  if constexpr (is_any_of<Op>(Bulk::Scan, Bulk::ScanInPlace))
    scratch_bytes = scan_scratch<Op>(shape.count) * sizeof(typename Op::Value);
  if (Op::KIND == Bulk::Scatter) scratch_bytes = (u64)shape.target.extents[0] * sizeof(u32);
  if (is_any_of<Op>(Bulk::Tabulate, Bulk::Scan)) shape.new_cells = shape.count;
  if (Op::KIND == Bulk::ReduceSegments) shape.new_cells = u32_div_ceil(shape.count, shape.length);
  shape.scratch_words = u64_div_ceil(scratch_bytes, 8);
  return shape;
}

template <class Op> HOT constexpr u64 job_words() { return (sizeof(BulkJob<Op>) + 7) / 8; }

template <class Op> HOT u64 bulk_needs(Machine *m, Addr slots) {
  const BulkShape shape = bulk_shape<Op>(m, slots);
  if (shape.count == 0) return 0;
  constexpr bool IN_PLACE = is_any_of<Op>(Bulk::Update, Bulk::ScanInPlace);
  const u64 written = IN_PLACE ? shape.count : shape.new_cells;
  const u64 copy = IN_PLACE ? Machine_exclusive_demand(m, shape.source.owner) : 0;
  const u64 blocks = (u64)shape.new_cells * sizeof(typename Op::Written) + shape.scratch_words * 8;
  // A size class wastes up to a quarter. The record and small blocks may each start a chunk.
  return copy + blocks + blocks / 4 + 3 * CHUNK_BYTES + 2 * written * Op::BOXED_BYTES;
}

template <class Op> HOT Addr bulk_begin(Machine *m, Addr slots, typename Op::Env env) {
  const BulkShape shape = bulk_shape<Op>(m, slots);
  // The model splits a view that it rewrites, which detaches it from any other handle.
  constexpr bool IN_PLACE = is_any_of<Op>(Bulk::Update, Bulk::ScanInPlace);
  const View view = IN_PLACE ? Machine_exclusive(m, shape.source) : shape.source;
  const View old = IN_PLACE ? view : shape.target;
  const View out = shape.new_cells > 0 ? blank_slice(m, shape.new_cells, Op::LAYOUT, false) : old;
  const Addr scratch = shape.scratch_words > 0 ? Machine_allocate(m, shape.scratch_words) : 0;
  const Addr record = Machine_allocate(m, job_words<Op>());
  *(BulkJob<Op> *)heap_at(record) = {env, view, out, shape.count, shape.length, 0, scratch, shape.scratch_words};
  return record;
}

template <class Op> HOT void bulk_run(Machine *m, Addr record, Team team) {
  static_assert(shared_bytes<typename Op::Value>(1) <= JOB_SHARED_BYTES, "a value has at most 16 wires");
  BulkJob<Op> *job = (BulkJob<Op> *)heap_at(record);
  if constexpr (is_any_of<Op>(Bulk::Tabulate, Bulk::Update)) {
    bulk_map(m, job, team);
  } else if constexpr (is_any_of<Op>(Bulk::Scan, Bulk::ScanInPlace)) {
    bulk_scan(m, job, team);
  } else if constexpr (Op::KIND == Bulk::Histogram) {
    bulk_histogram(m, job, team);
  } else if constexpr (Op::KIND == Bulk::Scatter) {
    bulk_scatter(m, job, team);
  } else {
    bulk_reduce(m, job, team);
  }
}

// Frees the record and the scratch, and gives what the record held.
template <class Op> HOT BulkJob<Op> bulk_end(Machine *m, Addr record) {
  const BulkJob<Op> job = *(const BulkJob<Op> *)heap_at(record);
  if (job.scratch_words > 0) Machine_deallocate(m, job.scratch, job.scratch_words);
  Machine_deallocate(m, record, job_words<Op>());
  return job;
}
