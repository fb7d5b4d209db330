// The device's atomics, and its fail-stop.
//
// CUDA's atomics are relaxed, and L1 caches are not coherent. So each operation that the machine wants ordered has a
// fence before it, which releases this thread's writes, and one after it, which discards what this SM has cached.

#define load_acquire(word) __nv_atomic_load_n(word, __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE)
#define load_relaxed(word) __nv_atomic_load_n(word, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE)

#define ORDERED(T, operation)                                                                                          \
  __threadfence();                                                                                                     \
  T old = operation;                                                                                                   \
  __threadfence();                                                                                                     \
  return old

HOT u64 Machine_load_acquire(Machine *self, Addr addr) { return load_acquire((u64 *)heap_at(addr)); }

// An acquire would empty the L1 cache, in which nothing of this object can be stale. A store that depends on the answer
// cannot be made before it.
HOT u64 Machine_load_count(Machine *self, Addr addr) { return load_relaxed((u64 *)heap_at(addr)); }

HOT u64 Machine_exchange(Machine *self, Addr addr, u64 bits) { ORDERED(u64, atomicExch((u64 *)heap_at(addr), bits)); }

HOT void Machine_add_relaxed(Machine *self, Addr addr, u64 amount) { atomicAdd((u64 *)heap_at(addr), amount); }

HOT u64 Machine_subtract(Machine *self, Addr addr, u64 amount) {
  ORDERED(u64, atomicAdd((u64 *)heap_at(addr), 0 - amount));
}

HOT u32 Machine_compare_swap32(Machine *self, Addr addr, u32 expected, u32 bits) {
  ORDERED(u32, atomicCAS((u32 *)heap_at(addr), expected, bits));
}

// With a hundred thousand threads on one cell, a loop of compare-and-swap would take quadratic time.
HOT u64 Machine_update_directly(Machine *self, Addr cell, u32 primitive, u32 value) {
  u32 *word = (u32 *)heap_at(cell);
#define DIRECTLY(name, operation)                                                                                      \
  if (USES_PRIMITIVE(PRIMITIVE_##name) && primitive == PRIMITIVE_##name) {                                             \
    ORDERED(u32, operation);                                                                                           \
  }
  DIRECTLY(U32_add, atomicAdd(word, value))
  DIRECTLY(U32_min, atomicMin(word, value))
  DIRECTLY(U32_max, atomicMax(word, value))
  DIRECTLY(U32_and, atomicAnd(word, value))
  DIRECTLY(U32_or, atomicOr(word, value))
  DIRECTLY(U32_xor, atomicXor(word, value))
  DIRECTLY(U32_second, atomicExch(word, value))
  // The instruction flushes subnormals. With an addend of 2^-100 or more none can change the sum, or be it.
  if ((value >> 23 & 0xFF) >= 127 - 100) {
    DIRECTLY(F32_add, f32_to_bits(atomicAdd((f32 *)word, f32_from_bits(value))))
  }
  return ~0ull;
}

HOT u32 Machine_code_word(Machine *self, u32 position, u32 offset) {
  return ((const u32 *)global_at(buffers.code))[position + offset];
}

HOT u64 nanoseconds() {
#ifdef BEND_EMULATOR
  return emulator_clock();
#else
  u64 now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
#endif
}

// Ten minutes, in nanoseconds. No step of a phase takes nearly so long.
#define LONGEST_SPIN 600000000000ull

// A rule cannot be unwound, so a thread that stops the run exits, which no barrier or shuffle waits for. The others
// follow.
//
// The protocol: the first to raise `failing` writes the report, in the host's memory. Each also raises its block's
// flag, which the rest of the block read after each barrier, as do the rest of a warp before they rely on a shuffle. A
// block that waits for others polls `failing`, and then raises its own flag.
static __shared__ u32 has_block_failed;

HOT void leave_if_failed() {
  if (*(volatile u32 *)&has_block_failed) leave_kernel();
}

COLD NORETURN void leave_with_block() {
  *(volatile u32 *)&has_block_failed = 1;
  __threadfence_system();
  leave_kernel();
}

HOT bool is_first_to_fail() { return atomicCAS(&control->failing, 0ull, 1ull) == 0; }

COLD NORETURN void abort_grid(u64 cause, u64 first, u64 second, u32 site) {
  if (is_first_to_fail()) *(Report *)global_at(buffers.report) = Report{cause, {first, second}, site};
  leave_with_block();
}

COLD NORETURN void Machine_fail(Machine *self, Cause cause, u64 first, u64 second) {
  abort_grid(cause, first, second, self->site);
}

// In the device's Book, each of these has become an application.
COLD Term Machine_offload(Machine *self, Term closure) { Machine_fail(self, Cause_NoRule, 0, 0); }

// A message that is not in the Book goes after the report, which has its length.
COLD void Machine_trace(Machine *self, Term text, u32 stops, u32 site) {
  if (!stops) abort_grid(Cause_TraceOnDevice, 0, 0, site);
  if (!is_first_to_fail()) leave_with_block();
  Report *const report = (Report *)global_at(buffers.report);
  u64 length = 0;
  for (; text != enum_term(Known_SNil) && length < LONGEST_MESSAGE; text = Machine_string_tail(self, text))
    ((u32 *)(report + 1))[length++] = (u32)Machine_string_head(self, text);
  *report = Report{Cause_Stated, {0, length}, site};
  leave_with_block();
}
