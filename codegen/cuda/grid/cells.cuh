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

// How many cells after a view's first is the one with this number in C order.
HOT i64 nth_cell(View view, u32 number) {
  u64 offset = 0;
#pragma unroll
  for (u32 axis = MOST_RANK - 1; axis > 0; axis--) {
    offset += number % view.extents[axis] * view.strides[axis];
    number /= view.extents[axis];
  }
  return (i64)(offset + number * view.strides[0]);
}

// The same, for a loop over them.
HOT i64 cell_in_order(View view, i64 number) { return View_is_contiguous(view) ? number : nth_cell(view, (u32)number); }

template <class T> HOT void copy_pieces(View to, i64 target, View from, i64 source, u32 count) {
#pragma unroll 1
  for (u32 piece = 0; piece < count; piece++)
    CELLS(T, to)[target * count + piece] = CELLS(T, from)[source * count + piece];
}

// The views have one shape.
HOT void copy_nth_cell(View to, View from, i64 number) {
  const i64 target = nth_cell(to, (u32)number), source = nth_cell(from, (u32)number);
  const u32 size = cell_size(from.cell);
  if (size % 4 == 0)
    copy_pieces<u32>(to, target, from, source, size / 4);
  else
    copy_pieces<u8>(to, target, from, source, size);
}
