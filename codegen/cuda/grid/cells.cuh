// The cells that a kernel touches: in global memory, in its block's shared memory, atomically, and in a pool.

#ifdef BEND_EMULATOR
// The emulator counts the sectors that warps touch, and the conflicts in the banks of shared memory.
template <class T, bool IS_SHARED> struct CountedCells {
  T *first;

  __attribute__((always_inline)) T &operator[](i64 index) const {
    emulator_access(first + index, IS_SHARED ? sizeof(T) : 0);
    return first[index];
  }
};
template <class T> HOT CountedCells<T, false> global_cells(void *first) { return {(T *)first}; }
template <class T> HOT CountedCells<T, true> shared_cells(void *first) { return {(T *)first}; }

HOT u8 *dynamic_shared() { return (u8 *)emulator_dynamic_shared(); }
#else
template <class T> HOT T *global_cells(void *first) { return (T *)first; }
template <class T> HOT T *shared_cells(void *first) { return (T *)first; }

HOT u8 *dynamic_shared() {
  extern __shared__ __align__(16) u8 bytes[];
  return bytes;
}
#endif

// Cells in shared memory, from so many bytes on.
struct Staged {
  u32 offset;
};
HOT Staged staged_at(u32 offset) { return {offset}; }

template <class T> HOT auto cells_of(const View &view) { return global_cells<T>(heap_at(view.first)); }
template <class T> HOT auto cells_of(Staged cells) { return shared_cells<T>(dynamic_shared() + cells.offset); }
#undef CELLS
#define CELLS(T, view) cells_of<T>(view)

// For an operator or a size that has no instruction. A narrow cell is replaced with the rest of its word.
template <class T, class Change> HOT void atomic_change(T *cell, Change change) {
  if constexpr (sizeof(T) == 8) {
    for (u64 old = 0, seen; (seen = atomicCAS((u64 *)cell, old, (u64)change((T)old))) != old;) old = seen;
  } else {
    const u32 offset = (u64)cell % 4, shift = 8 * offset, mask = ~0u >> (32 - 8 * sizeof(T)) << shift;
    const auto changed = [=](u32 word) { return (word & ~mask) | ((u32)change((T)(word >> shift)) << shift & mask); };
    for (u32 old = 0, seen; (seen = atomicCAS((u32 *)((u8 *)cell - offset), old, changed(old))) != old;) old = seen;
  }
}

HOT void atomicAdd(i64 *cell, i64 amount) { atomicAdd((u64 *)cell, (u64)amount); }

#define ATOMIC(verb, instruction, result)                                                                              \
  template <class T> HOT void atomic_##verb(T *cell, T amount) {                                                       \
    if constexpr (sizeof(T) < 4)                                                                                       \
      atomic_change(cell, [=](T old) { return (T)(result); });                                                         \
    else                                                                                                               \
      instruction(cell, amount);                                                                                       \
  }
ATOMIC(add, atomicAdd, old + amount)
ATOMIC(min, atomicMin, amount < old ? amount : old)
ATOMIC(max, atomicMax, amount > old ? amount : old)
ATOMIC(and, atomicAnd, (old & amount))
ATOMIC(or, atomicOr, old | amount)
ATOMIC(xor, atomicXor, old ^ amount)

template <class T> HOT void atomic_mul(T *cell, T amount) {
  atomic_change(cell, [=](T old) { return (T)((u64)old * (u64)amount); });
}

// A tensor that an iteration makes and drops. It has so many words of the pool, from `first` on.
HOT View in_pool(Machine *m, View shape, u32 layout, View pool, i64 first, i64 words) {
  shape.cell = layout;
  const u64 cells = View_cells(shape), bytes = View_bytes_of(shape, cells);
  if (UNLIKELY(cells > 8 * (u64)words || bytes > 8 * (u64)words)) Machine_fail(m, Cause_OutOfMemory, bytes, 0);
  View view = View_dense(shape);
  view.first = pool.first + 8 * first;
  return view;
}

// The cell with this number in C order, to a view with no gaps.
HOT void copy_nth_cell(View to, View from, i64 number) {
  u32 outer = (u32)number;
  u64 offset = 0;
#pragma unroll
  for (u32 axis = MOST_RANK - 1; axis > 0; axis--) {
    offset += outer % from.extents[axis] * from.strides[axis];
    outer /= from.extents[axis];
  }
  const u32 size = cell_size(from.cell);
  offset += outer * from.strides[0];
  if (size % 4 == 0) {
    for (u32 word = 0; word < size / 4; word++)
      CELLS(u32, to)[number * (size / 4) + word] = CELLS(u32, from)[(i64)offset * (size / 4) + word];
  } else {
    for (u32 byte = 0; byte < size; byte++)
      CELLS(u8, to)[number * size + byte] = CELLS(u8, from)[(i64)offset * size + byte];
  }
}
