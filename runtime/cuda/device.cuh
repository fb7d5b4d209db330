// The device's platform functions.
//
// CUDA's atomics are relaxed, and L1 caches are not coherent. So each operation that the machine wants ordered has a
// fence before it, which releases this thread's writes, and one after it, which discards what this SM has cached.

#define control ((Control *)heap_at(0))

HOT u64 load_acquire(u64 *word) { return __nv_atomic_load_n(word, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE); }

HOT u64 load_relaxed(u64 *word) { return __nv_atomic_load_n(word, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE); }

#define ORDERED(T, operation)                                                                                          \
  __threadfence();                                                                                                     \
  T old = operation;                                                                                                   \
  __threadfence();                                                                                                     \
  return old

HOT u64 exchange(u64 *word, u64 bits) { ORDERED(u64, atomicExch(word, bits)); }

HOT u64 compare_swap(u64 *word, u64 expected, u64 bits) { ORDERED(u64, atomicCAS(word, expected, bits)); }

HOT u64 Machine_load_acquire(Machine *self, Addr addr) { return load_acquire((u64 *)heap_at(addr)); }

HOT u64 Machine_exchange(Machine *self, Addr addr, u64 bits) { return exchange((u64 *)heap_at(addr), bits); }

HOT void Machine_add_relaxed(Machine *self, Addr addr, u64 amount) { atomicAdd((u64 *)heap_at(addr), amount); }

HOT u64 Machine_subtract(Machine *self, Addr addr, u64 amount) {
  ORDERED(u64, atomicAdd((u64 *)heap_at(addr), 0 - amount));
}

HOT u32 Machine_compare_swap32(Machine *self, Addr addr, u32 expected, u32 bits) {
  ORDERED(u32, atomicCAS((u32 *)heap_at(addr), expected, bits));
}

FN void Machine_copy_bytes(Machine *self, Addr to, Addr from, u64 bytes) {
  if ((to | from | bytes) % 8 == 0) {
    for (u64 offset = 0; offset < bytes; offset += 8)
      Machine_store(self, to + offset, Machine_load(self, from + offset));
  } else {
    for (u64 offset = 0; offset < bytes; offset++)
      Machine_store8(self, to + offset, Machine_load8(self, from + offset));
  }
}

HOT u32 Machine_code_word(Machine *self, u32 position, u32 offset) { return CODE[position + offset]; }

HOT bool Machine_wants_work(Machine *self) { return true; }

// A rule cannot be unwound, so the thread ends where it is. PTX counts an exited thread as having arrived at every
// later `__syncthreads`, and the other blocks watch `cause` while they wait at the grid barrier.
COLD NORETURN void Machine_fail(Machine *self, Cause cause, u64 first, u64 second) {
  if (atomicCAS(&control->cause, 0ull, (u64)cause) == 0) {
    control->details[0] = first;
    control->details[1] = second;
    control->site = self->site;
  }
  __threadfence();
#ifdef BEND_EMULATOR
  emulator_exit_thread();
#else
  asm volatile("exit;");
#endif
  UNREACHABLE();
}

FN Addr extend_heap(Machine *self, u64 words) {
  Addr addr = atomicAdd(&control->top, words * 8);
  if (addr + words * 8 > control->limit) Machine_fail(self, Cause_OutOfMemory, words * 8, 0);
  return addr;
}

// Small, because each of a hundred thousand threads may hold one.
#define CHUNK_WORDS (2 * MOST_SMALL)

COLD void Machine_new_chunk(Machine *self) {
  self->fresh = extend_heap(self, CHUNK_WORDS);
  self->fresh_end = self->fresh + CHUNK_WORDS * 8;
}

// A device thread keeps the small objects that it frees.
COLD Addr Machine_adopt(Machine *self, u32 size_class) { return 0; }

// Free large objects lie on one list for each size, shared by all threads. A thread pushes a chain with a
// compare-and-swap, and pops by taking the whole list and pushing back the rest, so no address is ever mistaken for
// an earlier use of itself. One that finds the list taken meanwhile just uses new memory.
FN void push_chain(Machine *self, u64 *list, Addr first) {
  while (compare_swap(list, 0, first) != 0) {
    Addr taken = exchange(list, 0);
    if (taken == 0) continue;
    Addr last = first;
    while (Machine_load(self, last) != 0) last = Machine_load(self, last);
    Machine_store(self, last, taken);
  }
}

COLD Addr Machine_claim(Machine *self, u64 words, bool zeroed) {
  u64 *list = &control->large[size_class(words)];
  Addr addr = exchange(list, 0);
  if (addr == 0) {
    addr = extend_heap(self, class_words(words));
  } else if (Machine_load(self, addr) != 0) {
    push_chain(self, list, Machine_load(self, addr));
  }
  for (u64 index = 0; zeroed && index < words; index++) Machine_store(self, addr + index * 8, 0);
  return addr;
}

COLD void Machine_give_back(Machine *self, Addr addr, u64 words) {
  Machine_store(self, addr, 0);
  push_chain(self, &control->large[size_class(words)], addr);
}
