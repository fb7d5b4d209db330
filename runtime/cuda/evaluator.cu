// The net evaluator: one cooperative kernel that runs in phases. A phase has three steps.
//
// 1. Each thread reduces its own redexes, up to a budget. One that runs out takes a rank by counting itself idle.
//    Grid barrier.
// 2. A thread with redexes to spare reserves ranks and writes its oldest ones to the queue, one for each idle thread.
//    Grid barrier.
// 3. An idle thread takes the redex at its rank, if there is one.
//
// So the queue and both counters are written on one side of a barrier and read on the other, and every thread decides
// to stop on the same value. Even and odd phases have their own counters: one pair is cleared between the barriers of
// a phase that uses the other.

// The most redexes and calls that a thread goes through in one phase.
#define BUDGET 1024u

// Waits for every block, and answers false after a fail-stop. `goal` is this thread's count of the arrivals so far.
FN bool grid_barrier(u64 *goal) {
  *goal += gridDim.x;
  __syncthreads();
  if (threadIdx.x == 0) {
    __threadfence();
    atomicAdd(&control->arrivals, 1ull);
    while (load_acquire(&control->arrivals) < *goal && load_relaxed(&control->cause) == 0) __nanosleep(40);
  }
  __syncthreads();
  return load_relaxed(&control->cause) == 0;
}

// A thread stops early once it has had a redex to spare for `patience` steps.
FN void work(Machine *m, u32 patience) {
  m->fuel = BUDGET;
  while (m->redexes > 0 && m->fuel > 0) {
    m->fuel--;
    Machine_interact(m, Machine_pop_newest(m));
    if (m->redexes > 1 && patience-- == 0) break;
  }
}

// While hand-overs put more threads to work, a fork tree spreads one level a phase, before any thread starts on a
// leaf. While they do not, as in a one-sided chain of forks, they become rarer, since each costs two barriers.
FN u32 next_patience(u32 patience, u64 idle, u64 idle_before, bool handed_over) {
  if (idle == 0) return BUDGET;
  if (idle < idle_before) return 0;
  return handed_over ? u32_min(2 * patience + 1, BUDGET) : patience / 4;
}

FN void offer(Machine *m, Redex *queue, u64 *offered, u64 idle) {
  if (m->redexes < 2 || idle == 0) return;
  for (u64 rank = atomicAdd(offered, m->redexes - 1); rank < idle && m->redexes > 1; rank++) {
    queue[rank] = Machine_pop_oldest(m);
  }
}

FN void report(u64 *total, u64 *share) {
  if (*share != 0) atomicAdd(total, *share);
  *share = 0;
}

// The queue has room for a redex a thread, and starts with `from_host` of them. The host clears the barrier and the
// counters before each launch, and launches again if `phases` were not enough.
extern "C" __global__ void __launch_bounds__(BLOCK_SIZE)
    reduce(u8 *heap, Machine *machines, Redex *queue, u32 from_host, u32 phases) {
  if (threadIdx.x == 0) heap_base = heap;
  __syncthreads();
  const u64 threads = (u64)gridDim.x * blockDim.x;
  const u64 thread = (u64)blockIdx.x * blockDim.x + threadIdx.x;
  Machine m = machines[thread];
  for (u32 index = 0; thread == 0 && index < from_host; index++) Machine_push_redex(&m, queue[index]);

  u64 goal = 0;
  u64 idle_before = threads;
  u32 patience = 0;
  bool handed_over = false;
  for (u32 phase = 0; phase < phases; phase++) {
    const u32 side = phase % 2;
    work(&m, patience);
    const u64 rank = m.redexes == 0 ? atomicAdd(&control->idle[side], 1ull) : threads;
    if (!grid_barrier(&goal)) return;

    const u64 idle = load_relaxed(&control->idle[side]);
    if (idle == threads) {
      if (thread == 0) control->finished = 1;
      break;
    }
    if (thread == 0) control->idle[1 - side] = control->offered[1 - side] = 0;
    offer(&m, queue, &control->offered[side], idle);
    if (!grid_barrier(&goal)) return;

    const u64 offered = load_relaxed(&control->offered[side]);
    if (rank < idle && rank < offered) {
      Machine_push_redex(&m, queue[rank]);
      m.counts.steals++;
    }
    patience = next_patience(patience, idle, idle_before, handed_over);
    handed_over = offered > 0;
    idle_before = idle;
  }

  report(&control->counts.interactions, &m.counts.interactions);
  report(&control->counts.steals, &m.counts.steals);
  report(&control->counts.cells_copied, &m.counts.cells_copied);
  report(&control->counts.live, &m.counts.live);
  if (threadIdx.x == 0) atomicAdd(&control->block_barriers, 1 + 2 * goal / gridDim.x);
  machines[thread] = m;
}
