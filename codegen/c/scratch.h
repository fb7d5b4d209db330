// Tensors that one iteration of a loop makes and drops. Each lies in a buffer of the frame if it fits there and its
// cells hold no reference, and otherwise in the heap. In the frame it has no block, and nothing counts its readers.

HOT Term frame_owner(void) { return Term_pack(Tag_BLOCK, LENT, 0); }

HOT bool fits_frame(View shape, u32 bytes) {
#ifdef DEVICE_SCALARS
  // A device knows a tensor by its block.
  return false;
#else
  return shape.cell != TERM_CELL && View_cells(shape) <= bytes && View_bytes_of(shape, View_cells(shape)) <= bytes;
#endif
}

HOT View in_frame(View shape, View buffer) {
  View view = View_dense(shape);
  view.owner = frame_owner();
  view.first = buffer.first;
  return view;
}

// These four stand for the routines that make a tensor, and take the buffer and its size first.
HOT View scratch_slice(Machine *m, View buffer, u32 bytes, u32 length, u32 layout, bool zeroed) {
  View shape = View_line(length, layout);
  return !zeroed && fits_frame(shape, bytes) ? in_frame(shape, buffer) : blank_slice(m, length, layout, zeroed);
}

HOT View scratch_blank(Machine *m, View buffer, u32 bytes, View shape, Term sample, u32 site) {
  shape.cell = Machine_cell_for(m, sample);
  if (!fits_frame(shape, bytes)) return blank_tensor(m, shape, sample, site);
  Machine_release(m, sample);
  return in_frame(shape, buffer);
}

HOT View scratch_filled(Machine *m, View buffer, u32 bytes, View shape, Term value, u32 site) {
  shape.cell = Machine_cell_for(m, value);
  if (is_record(shape.cell) || !fits_frame(shape, bytes)) return Machine_new_tensor(m, shape, value, site);
  View view = in_frame(shape, buffer);
  Machine_fill_cells(m, view, Machine_cell_bits(m, shape.cell, value));
  return view;
}

HOT View scratch_clone(Machine *m, View buffer, u32 bytes, View original) {
  if (!fits_frame(original, bytes)) return Machine_clone_view(m, original);
  View view = in_frame(original, buffer);
  Machine_copy_cells(m, view, original);
  return view;
}

HOT View freeze_scratch(Machine *m, View view) { return view.owner == frame_owner() ? view : Machine_freeze(m, view); }

HOT View reclaim_scratch(Machine *m, View frozen, bool trusted, u32 site) {
  return frozen.owner == frame_owner() ? frozen : Machine_reclaim(m, frozen, trusted, site);
}

HOT void release_scratch(Machine *m, View view) {
  if (view.owner != frame_owner()) Machine_release_view(m, view);
}
