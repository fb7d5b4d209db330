// References and blocks, as a job needs them.

// One more reference to a value that the caller keeps.
HOT Term retained(Machine *m, Term value) {
  Machine_retain(m, value, 1);
  return value;
}

// A slice whose cells the caller must write.
HOT View blank_slice(Machine *m, u32 length, u32 layout, bool zeroed) {
  return Machine_new_block(m, STRUCT(View, 0, 0, length, 1, 0, layout), zeroed);
}
