// What the CPU's rules need to launch kernels, and to keep the cells that they touch up to date. One thread runs them.

// The device, as the run time's `accelerator.rs` declares it.
typedef struct {
  void (*defer_fill)(Machine *, Addr, const void *, u64);
  u64 (*to_device)(Machine *, Addr, Addr, bool);
  void (*to_host)(Machine *, Addr, bool);
  void (*peek)(Machine *, Addr, Addr, u64);
  void (*copy)(Machine *, u64, u64, u64);
  void (*launch)(Machine *, u32, u32, u32, const u64 *, u32);
} DeviceCallbacks;

GLOBAL const DeviceCallbacks *device;

PUBLIC void bend_connect_device(const DeviceCallbacks *callbacks) {
  __atomic_store_n(&device, callbacks, __ATOMIC_RELAXED);
}

// Those of the next launch. A kernel's parameters take 4 KiB at most.
GLOBAL _Thread_local u64 arguments[512];
GLOBAL _Thread_local u32 argument_count;

HOT void pass_word(u64 word) { arguments[argument_count++] = word; }

// A view with no owner stands for one that the code will not use.
HOT bool has_cells(View view) { return Term_payload(view.owner) && View_cells(view); }

// Gives the device's address of the first cell.
HOT u64 to_device(Machine *m, View view, bool writes) {
  return device->to_device(m, Machine_block_of(m, view), view.first, writes);
}

// The block is to hold these bytes over and over, if there are any.
HOT void defer_fill(Machine *m, View view, const void *pattern, u64 bytes) {
  device->defer_fill(m, Machine_block_of(m, view), pattern, bytes);
}

HOT void leave_blank(Machine *m, View view) { defer_fill(m, view, "", 0); }

// The words are those of its box, without the owner.
COLD void pass_view(Machine *m, View view, bool writes) {
  pass_word(has_cells(view) ? to_device(m, view, writes) : 0);
  for (u32 axis = 0; axis < MOST_RANK; axis++) {
    pass_word(axis == 0 ? View_layout(view) : view.extents[axis]);
    pass_word(view.strides[axis]);
  }
}

COLD void launch(Machine *m, u32 kernel, u32 blocks, u32 shared_bytes) {
  device->launch(m, kernel, blocks, shared_bytes, arguments, argument_count);
  argument_count = 0;
}

COLD void to_host(Machine *m, Addr block, bool writes) { device->to_host(m, block, writes); }

HOT View fetch(Machine *m, View view, bool writes) {
  if (UNLIKELY(has_cells(view) && Machine_must_fetch(m, view, writes))) to_host(m, Machine_block_of(m, view), writes);
  return view;
}

// The host may then load one cell. A few cells come over by themselves, and more than that with their whole block.
HOT View fetch_cell(Machine *m, View view, i64 index) {
  if (UNLIKELY(has_cells(view) && Machine_must_fetch(m, view, false)))
    device->peek(m, Machine_block_of(m, view), View_cell_at(view, index), View_bytes_of(view, 1));
  return view;
}

// Whether no kernel has had a view's block since the host last wrote it. One that is only to be written may instead be
// small, as a new one is that has yet to be filled.
HOT bool is_near(Machine *m, View view, bool is_written) {
  const u64 SMALL_WORDS = 2048;
  return !has_cells(view) || !Machine_must_fetch(m, view, true) ||
         (is_written && (Machine_load(m, Addr_word(Machine_block_of(m, view), 1)) & SIZE_BITS) <= SMALL_WORDS);
}

// The cells from a view's first to its last. A view that runs backwards counts as too long for any use.
HOT i64 span_of(View view) {
  u64 span = 1;
  for (u32 axis = 0; axis < MOST_RANK; axis++) {
    if ((i64)view.strides[axis] < 0) return MOST_CELLS;
    span += (view.extents[axis] - 1ull) * view.strides[axis];
  }
  return View_cells(view) ? span : 0;
}

// For `quotient`, by Granlund and Montgomery's method. Zero gets a shift that leaves nothing.
HOT u64 reciprocal_of(u32 divisor) {
  if (divisor == 0) return 32ull << 32;
  const u64 shift = divisor > 1 ? u32_ilog2(divisor - 1) + 1 : 0;
  return shift << 32 | ((((1ull << shift) - divisor) << 32) / divisor + 1);
}

// Copies cells on the device, and gives true, if either view's lie only there. Otherwise it readies both for the host.
// `is_new` if the block of `to` holds nothing yet.
COLD bool copy_on_device(Machine *m, View to, View from, bool is_new) {
  const u32 COPY_KERNEL = 0;
  const u64 cells = View_cells(from);
  const bool is_far = Machine_must_fetch(m, from, false) || (Machine_must_fetch(m, to, false) && !is_near(m, to, true));
  const bool has_gaps = !View_is_contiguous(from) || !View_is_contiguous(to);
  if (!is_far || from.cell == TERM_CELL || (has_gaps && cells >> 32)) {
    fetch(m, from, false);
    fetch(m, to, true);
    return false;
  }
  if (is_new) leave_blank(m, to);
  if (has_gaps) {
    pass_word(cells);
    pass_view(m, to, true);
    pass_view(m, from, false);
    launch(m, COPY_KERNEL, (u32)((cells - 1) / GRID_BLOCK_SIZE + 1), 0);
  } else {
    const u64 source = to_device(m, from, false);
    device->copy(m, to_device(m, to, true), source, View_bytes_of(from, cells));
  }
  return true;
}

HOT bool Machine_delegates_copy(Machine *self, View to, View from, bool moves, bool is_new) {
  const bool is_copied = copy_on_device(self, to, from, is_new);
  if (is_copied && moves) Machine_leave_block(self, from);
  return is_copied;
}

COLD void assign_on_either(Machine *m, View to, View from, u32 site) {
  Machine_expect_extents(m, to, from, ~0u, site);
  if (to.cell != from.cell || !copy_on_device(m, to, from, false)) Machine_assign(m, to, from, site);
}

// The host copies a part aside if its own cells come back in another order.
COLD View put_back_on_either(Machine *m, View held, View given, u32 fact, u32 site) {
  const View waiting = Machine_exclusive(m, held), part = Machine_exclusive(m, given);
  const View taken = Machine_taken_part(m, waiting);
  if (part.owner == taken.owner && (part.first != taken.first || !View_is_like(part, taken, 0))) fetch(m, part, false);
  return Machine_put_back(m, waiting, part, fact, site);
}

// The block whose cells hold the scalars that stay on the device. It is no part of the heap.
COLD View device_scalars(Machine *m) {
  static _Thread_local u64 block[8 + DEVICE_SCALARS];
  const View shape = View_line(DEVICE_SCALARS, Scalar_U64), view = View_on_block(shape, (Addr)block);
  if (block[1] == 0) {
    block[1] = View_block_words(shape);
    leave_blank(m, view);
  }
  return view;
}

// These make blocks that neither side fills until it needs them. The host frees a block of terms by its own copy,
// so that always holds terms, if only numbers that the device has since replaced.
COLD View lazy_blank(Machine *m, u32 length, u32 layout, bool zeroed) {
  const View view = blank_slice(m, length, layout, layout == TERM_CELL);
  defer_fill(m, view, "", zeroed);
  return view;
}

COLD View lazy_tensor(Machine *m, View shape, Term value, u32 site) {
  const u32 cell = shape.cell = Machine_cell_for(m, value);
  if (cell == TERM_CELL || View_cells(shape) == 0 || View_cells(shape) > MOST_CELLS)
    return Machine_new_tensor(m, shape, value, site);
  const View view = Machine_new_block(m, shape, false);
  if (is_record(cell))
    Machine_store_record(m, cell, view.first, value);
  else
    Machine_store_bits(m, view.first, cell_size(cell), Machine_cell_bits(m, cell, value));
  defer_fill(m, view, heap_at(view.first), cell_size(cell));
  return view;
}

COLD View lazy_blank_tensor(Machine *m, View shape, Term sample, u32 site) {
  const View view = blank_tensor(m, shape, sample, site);
  if (view.cell != TERM_CELL && View_cells(view) > 0) leave_blank(m, view);
  return view;
}

COLD View lazy_array(Machine *m, u64 depth, Term value, u32 site) {
  return depth < 32 ? lazy_tensor(m, View_line(1u << depth, 0), value, site) : Machine_new_array(m, depth, value, site);
}
