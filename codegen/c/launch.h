// What the CPU's rules need to launch kernels, and to keep the cells that they touch up to date. One thread runs them.

// The device, as the run time's `accelerator.rs` declares it.
typedef struct {
  void (*defer_fill)(Machine *, const View *, bool, u64);
  u64 (*to_device)(Machine *, const View *, bool);
  void (*to_host)(Machine *, const View *, bool);
  void (*copy)(Machine *, u64, u64, u64);
  void (*launch)(Machine *, u32, u32, u32, const u64 *, u32);
} DeviceCallbacks;

static const DeviceCallbacks *device;

void bend_connect_device(const DeviceCallbacks *callbacks) { __atomic_store_n(&device, callbacks, __ATOMIC_RELAXED); }

// Those of the next launch. A kernel's parameters take 4 KiB at most.
static _Thread_local u64 arguments[512];
static _Thread_local u32 argument_count;

HOT void pass_word(u64 word) { arguments[argument_count++] = word; }

COLD void pass_view(Machine *m, View view, bool writes) {
  pass_word(view.owner && view.length ? device->to_device(m, &view, writes) : 0);
  pass_word(View_shape(view));
  pass_word(View_layout(view));
}

COLD void launch(Machine *m, u32 kernel, u32 blocks, u32 shared_bytes) {
  device->launch(m, kernel, blocks, shared_bytes, arguments, argument_count);
  argument_count = 0;
}

COLD void to_host(Machine *m, View view, bool writes) { device->to_host(m, &view, writes); }

// A view without an owner stands for one that the code will not use.
HOT View fetch(Machine *m, View view, bool writes) {
  if (UNLIKELY(view.owner && Machine_must_fetch(m, view, writes))) to_host(m, view, writes);
  return view;
}

// A clone is made where its cells are.
HOT bool Machine_delegates_copy(Machine *self, View to, View from, bool moves) {
  if (moves || from.cell == TERM_CELL || (from.rows > 1 && from.stride != from.length) ||
      !Machine_must_fetch(self, from, false)) {
    fetch(self, from, false);
    return false;
  }
  device->defer_fill(self, &to, false, 0);
  const u64 source = device->to_device(self, &from, false);
  device->copy(self, device->to_device(self, &to, true), source, View_bytes_of(from, View_cells(from)));
  return true;
}

// The block whose cells hold the scalars that stay on the device. It is no part of the heap.
COLD View device_scalars(Machine *m) {
  static _Thread_local u64 block[8 + DEVICE_SCALARS];
  const View shape = {0, 0, DEVICE_SCALARS, 1, 0, Scalar_U64}, view = View_on_block(shape, (Addr)block);
  if (block[1] == 0) {
    block[1] = View_block_words(shape);
    device->defer_fill(m, &view, false, 0);
  }
  return view;
}

// These three make blocks that neither side fills until it needs them. The host frees a block of terms by its own copy,
// so that always holds terms, if only numbers that the device has since replaced.
COLD View lazy_blank(Machine *m, u32 length, u32 layout, bool zeroed) {
  const View view = blank_slice(m, length, layout, layout == TERM_CELL);
  device->defer_fill(m, &view, zeroed, 0);
  return view;
}

COLD View lazy_slice(Machine *m, u32 length, Term value, u32 site) {
  const u32 cell = Machine_cell_for(m, value);
  if (cell == TERM_CELL || is_record(cell) || length == 0 || length > MOST_CELLS)
    return Machine_new_slice(m, length, value, site);
  const View view = blank_slice(m, length, cell, false);
  device->defer_fill(m, &view, true, word_of_cells(cell, Machine_cell_bits(m, cell, value)));
  return view;
}

COLD View lazy_array(Machine *m, u64 depth, Term value, u32 site) {
  return depth < 32 ? lazy_slice(m, 1u << depth, value, site) : Machine_new_array(m, depth, value, site);
}
