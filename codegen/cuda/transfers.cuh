// Large fills and copies, which a thread leaves for whole warps to share. Neighbouring lanes take neighbouring words,
// so their accesses coalesce. Such a transfer needs no barrier, and allocates nothing.
//
// The protocol: a thread chains a record to its `transfers`, and holds. The chain is shared between the two barriers of
// the phase, and nothing that depends on it runs until after the second. Then the same thread retires it.

enum { TRANSFER_FILL, TRANSFER_CLONE, TRANSFER_MOVE };

// A thread does less than this by itself. A block that is shared is thus a large object.
#define LEAST_TRANSFER_BYTES 4096u

typedef struct {
  Addr next;
  u32 kind, words;
  // The words of a fill.
  u64 count;
} Transfer;

typedef struct {
  Transfer head;
  Addr first;
  u64 word;
} Fill;

typedef struct {
  Transfer head;
  View to, from;
} Copy;

// Words `rank`, `rank + size` and so on are this thread's.
typedef struct {
  u32 rank, size;
} Share;

// A transfer is a small object.
COLD Addr leave_transfer(Machine *m, u32 kind, u32 bytes, u64 count) {
  const u32 words = u32_div_ceil(bytes, 8);
  const Addr addr = Machine_allocate_small(m, words);
  *(Transfer *)heap_at(addr) = Transfer{thread_of(m)->transfers, kind, words, count};
  thread_of(m)->transfers = addr;
  hold(m);
  return addr;
}

COLD void share_fill(Addr first, u64 words, u64 word, Share share) {
  for (u64 index = share.rank; index < words; index += share.size) ((u64 *)heap_at(first))[index] = word;
}

// Moves whole words where every run of cells side by side allows that, and otherwise halves or bytes.
COLD void share_copy(Machine *m, const Copy *copy, Share share) {
  const View to = copy->to, from = copy->from;
  const u64 run = View_step(to) == 1 && View_step(from) == 1 ? u64_min(View_run(to), View_run(from)) : 1;
  const u64 cells = View_cells(from);
  u64 alignment = to.first | from.first | View_bytes_of(from, run);
  for (u32 axis = 0; axis < MOST_RANK; axis++) {
    const u64 strides =
        (to.strides[axis] < run ? 0 : to.strides[axis]) | (from.strides[axis] < run ? 0 : from.strides[axis]);
    alignment |= View_bytes_of(from, strides);
  }
  const u32 shift = alignment % 8 == 0 ? 3 : alignment % 4 == 0 ? 2 : 0;
  const u64 length = View_bytes_of(from, run) >> shift, count = View_bytes_of(from, cells) >> shift;
  const bool retains = copy->head.kind == TRANSFER_CLONE && from.cell == TERM_CELL;
  for (u64 index = share.rank; index < count; index += share.size) {
    const u64 runs = run == cells ? 0 : index / length, offset = (index - runs * length) << shift;
    const Addr target = (runs ? View_nth(to, runs * run) : to.first) + offset;
    const Addr source = (runs ? View_nth(from, runs * run) : from.first) + offset;
    if (shift == 3) {
      const u64 word = Machine_load(m, source);
      Machine_store(m, target, word);
      if (retains) Machine_retain(m, word, 1);
    } else if (shift == 2) {
      Machine_store32(m, target, Machine_load32(m, source));
    } else {
      Machine_store8(m, target, Machine_load8(m, source));
    }
  }
}

HOT void share_transfers(Machine *m, Addr chain, Share share) {
  while (chain != 0) {
    const Transfer *transfer = (const Transfer *)heap_at(chain);
    if (transfer->kind == TRANSFER_FILL) {
      share_fill(((const Fill *)transfer)->first, transfer->count, ((const Fill *)transfer)->word, share);
    } else {
      share_copy(m, (const Copy *)transfer, share);
    }
    chain = transfer->next;
  }
}

// Retires the newest of the thread's transfers, which has been done.
COLD void retire_transfer(Machine *m) {
  const Addr addr = thread_of(m)->transfers;
  const Transfer transfer = *(const Transfer *)heap_at(addr);
  if (transfer.kind == TRANSFER_CLONE || transfer.kind == TRANSFER_MOVE) {
    const View from = ((const Copy *)heap_at(addr))->from;
    if (transfer.kind == TRANSFER_MOVE) Machine_leave_block(m, from);
    if (transfer.kind == TRANSFER_CLONE) Machine_release(m, from.owner);
  }
  atomicAdd(&control->shared_copies, 1ull);
  thread_of(m)->transfers = transfer.next;
  Machine_deallocate(m, addr, transfer.words);
}

HOT bool Machine_delegates_fill(Machine *self, Addr first, u64 words, u64 word) {
  if (words * 8 < LEAST_TRANSFER_BYTES) return false;
  Fill *fill = (Fill *)heap_at(leave_transfer(self, TRANSFER_FILL, sizeof(Fill), words));
  fill->first = first;
  fill->word = word;
  return true;
}

// A source stays as it is until its transfer is retired: a move keeps the view, and a clone a reference to its box.
HOT bool Machine_delegates_copy(Machine *self, View to, View from, bool moves, bool is_new) {
  if (View_bytes_of(from, View_cells(from)) < LEAST_TRANSFER_BYTES) return false;
  // Transfers have no order, and the source of a move may be a clone that this agent has just asked for.
  for (Addr newest; moves && (newest = thread_of(self)->transfers) != 0; retire_transfer(self)) {
    if (((const Transfer *)heap_at(newest))->kind != TRANSFER_CLONE) break;
    share_copy(self, (const Copy *)heap_at(newest), Share{0, 1});
  }
  if (!moves) Machine_retain(self, from.owner, 1);
  Copy *copy = (Copy *)heap_at(leave_transfer(self, moves ? TRANSFER_MOVE : TRANSFER_CLONE, sizeof(Copy), 0));
  copy->to = to;
  copy->from = from;
  return true;
}

// A block's head is written as soon as this returns, so only what lies after it may be cleared later.
COLD Addr Machine_claim(Machine *self, u64 words, bool zeroed) {
  const u64 HEAD_WORDS = 8;
  const Addr addr = claim_large(self, words);
  if (zeroed) {
    const bool is_left = Machine_delegates_fill(self, addr + HEAD_WORDS * 8, words - HEAD_WORDS, 0);
    share_fill(addr, is_left ? HEAD_WORDS : words, 0, Share{0, 1});
  }
  return addr;
}

COLD void Machine_copy_bytes(Machine *self, Addr to, Addr from, u64 bytes) {
  u64 done = 0;
#pragma unroll 1
  for (; (to | from) % 8 == 0 && done + 8 <= bytes; done += 8)
    Machine_store(self, to + done, Machine_load(self, from + done));
#pragma unroll 1
  for (; done < bytes; done++) Machine_store8(self, to + done, Machine_load8(self, from + done));
}
