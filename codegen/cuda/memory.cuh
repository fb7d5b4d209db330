// The device's heap: its top, the room kept below its limit, and the pool through which free objects change hands.
//
// Only the host can raise the limit, between launches, and a rule cannot wait half done. So while the heap can grow,
// `top + reserved + headroom` stays below the limit, or else the launch ends with the phase:
//
// - The headroom holds, for each busy thread, the most that one agent, or one turn of a fused loop, can allocate. A
//   thread that finds it broken into finishes that much, and holds.
// - An agent whose need depends on its inputs gets a reservation first, or holds without firing.
//
// A reservation is drawn on by raising `top` and then lowering `reserved`, and is tested in the opposite order, with
// fences between. So a test may count some bytes twice, but never misses any.

HOT bool heap_can_grow() { return control->step_bytes != 0; }

HOT bool has_room(Machine *m, u64 top, u64 reserved) {
  return top + reserved + thread_of(m)->headroom <= control->limit;
}

COLD void ask_for_growth(Machine *m, u64 bytes) {
  atomicAdd(&control->wanted, bytes);
  hold(m);
}

COLD void lower_reservation(Machine *m, u64 bytes) {
  if (bytes == 0) return;
  thread_of(m)->reservation -= bytes;
  __threadfence();
  atomicAdd(&control->reserved, 0 - bytes);
}

// Replaces the thread's reservation with one of this size, or else holds.
COLD bool make_reservation(Machine *m, u64 bytes) {
  lower_reservation(m, thread_of(m)->reservation);
  if (!heap_can_grow()) return true;
  thread_of(m)->reservation = bytes;
  const u64 reserved = atomicAdd(&control->reserved, bytes) + bytes;
  __threadfence();
  if (has_room(m, load_relaxed(&control->top), reserved)) return true;
  lower_reservation(m, bytes);
  ask_for_growth(m, bytes);
  return false;
}

COLD Addr extend_heap(Machine *m, u64 bytes) {
  const Addr addr = atomicAdd(&control->top, bytes);
  if (addr + bytes > control->limit) Machine_fail(m, Cause_OutOfMemory, bytes, 0);
  if (bytes <= thread_of(m)->reservation) {
    lower_reservation(m, bytes);
  } else if (heap_can_grow()) {
    __threadfence();
    const u64 reserved = load_acquire(&control->reserved);
    if (!has_room(m, load_relaxed(&control->top), reserved)) ask_for_growth(m, bytes);
  }
  return addr;
}

// What is left of the old chunk becomes free objects, so that it parts no run of them when the host sweeps.
COLD void Machine_new_chunk(Machine *self) {
#pragma unroll 1
  while (self->fresh != self->fresh_end) {
    const u32 words = u32_min((u32)(self->fresh_end - self->fresh) / 8, MOST_EXACT);
    Machine_store(self, self->fresh, self->free_lists[words]);
    self->free_lists[words] = self->fresh;
    self->fresh += 8 * words;
  }
  self->fresh = extend_heap(self, CHUNK_BYTES);
  self->fresh_end = self->fresh + CHUNK_BYTES;
}

// The pool has a stack of chains for each size class, of which `pooled` is the height.
//
// The protocol: threads push only just before a phase's last barrier, when nobody allocates, and pop only at other
// times. So a barrier lies between a chain's writer and its reader, and in each period the height moves one way. One
// atomic addition reserves a slot; a thread that overshoots either end takes its addition back.

HOT Addr *pool_slot(u32 size_class, u64 index) {
  return (Addr *)global_at(buffers.pool) + (u64)size_class * grid_threads() + index;
}

COLD Addr Machine_adopt(Machine *self, u32 size_class) {
  u64 *pooled = &control->pooled[size_class];
  if ((i64)load_relaxed(pooled) <= 0) return 0;
  const u64 height = atomicAdd(pooled, ~0ull);
  if ((i64)height > 0) return *pool_slot(size_class, height - 1);
  atomicAdd(pooled, 1ull);
  return 0;
}

// Moves up to `most` objects from the front of a list to the pool, if it has a slot for them.
COLD bool deposit(Machine *m, u32 size_class, Addr *list, u64 most) {
  const u64 height = atomicAdd(&control->pooled[size_class], 1ull);
  if (height >= grid_threads()) {
    atomicAdd(&control->pooled[size_class], ~0ull);
    return false;
  }
  Addr last = *pool_slot(size_class, height) = *list;
  for (u64 count = 1; count < most && Machine_load(m, last) != 0; count++) last = Machine_load(m, last);
  *list = Machine_load(m, last);
  Machine_store(m, last, 0);
  return true;
}

// An object goes to the free list of whoever frees it, so one that frees more than it makes must pass them on. Drift
// in one class can hide behind drift in another, so now and then every thread is told to give all that it has.
COLD void give_surplus(Machine *m, bool all) {
  const u64 MOST_KEPT = 256;
  Thread *t = thread_of(m);
  while (t->large != 0 && deposit(m, (u32)Machine_load(m, t->large + 8), &t->large, 1)) continue;

  const u64 live = Counts_live(m->counts);
  if ((i64)(live - t->high_water) > 0) t->high_water = live;
  const u64 surplus = t->high_water - live;
  if (surplus <= MOST_KEPT && !all) return;
  // Short chains serve many adopters, but all of them should fit. What does not is offered again in the next phase.
  const u64 chain = 64 + surplus * 2 / grid_threads();
  bool has_given_all = true;
#pragma unroll 1
  for (u32 size_class = 1; size_class < SMALL_CLASSES; size_class++) {
    Addr *list = &m->free_lists[size_class];
    while (*list != 0 && deposit(m, size_class, list, chain)) continue;
    has_given_all &= *list == 0;
  }
  if (has_given_all) t->high_water = live;
}

// A free large object holds the next one, and then its size class.
COLD void Machine_give_back(Machine *self, Addr addr, u64 words) {
  Machine_store(self, addr, thread_of(self)->large);
  Machine_store(self, addr + 8, size_class(words));
  thread_of(self)->large = addr;
}

COLD Addr claim_large(Machine *m, u64 words) {
  const u32 MOST_TRIED = 16, wanted = size_class(words);
  Addr before = 0, addr = thread_of(m)->large;
#pragma unroll 1
  for (u32 searched = 0; addr != 0 && searched < MOST_TRIED; searched++) {
    const Addr next = Machine_load(m, addr);
    if (Machine_load(m, addr + 8) == wanted) {
      if (before == 0)
        thread_of(m)->large = next;
      else
        Machine_store(m, before, next);
      return addr;
    }
    before = addr;
    addr = next;
  }
  addr = Machine_adopt(m, wanted);
  return addr != 0 ? addr : extend_heap(m, class_words(words) * 8);
}

// The host makes its objects in memory that the device has freed, so a loop of effects runs in constant space. This
// writes the addresses of as many as it has ordered and can be had, class by class.
COLD void fill_requests(Machine *m) {
  Addr *delivery = (Addr *)global_at(buffers.staging);
#pragma unroll 1
  for (u32 size_class = 1; size_class < SMALL_CLASSES; size_class++) {
    Addr *list = &m->free_lists[size_class];
    u64 count = 0;
    for (; count < control->requests[size_class]; count++) {
      if (*list == 0) *list = Machine_adopt(m, size_class);
      if (*list == 0) break;
      *delivery++ = *list;
      *list = Machine_load(m, *list);
    }
    control->requests[size_class] = count;
  }
}
