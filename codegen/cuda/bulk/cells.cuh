// References and blocks, as a job needs them.

// One more reference to a value that the caller keeps.
HOT Term retained(Machine *m, Term value) {
  Machine_retain(m, value, 1);
  return value;
}

// The most bytes that such a slice takes. A size class wastes up to a quarter, and a small block may start a chunk.
HOT u64 block_demand(u32 length, u64 cell_bytes) { return length * cell_bytes + length * cell_bytes / 4 + CHUNK_BYTES; }

// Parts the array in a slot from any other handle. The slot keeps it.
HOT View exclusive_in_slot(Machine *m, Addr slot) {
  const Term boxed = Machine_box_view(m, Machine_exclusive(m, Machine_unbox_view(m, Machine_term_at(m, slot))));
  Machine_store(m, slot, boxed);
  return Machine_unbox_view(m, boxed);
}

// A cell that holds a flat record.
template <u32 BYTES> struct Flat {
  u8 bytes[BYTES];
};
