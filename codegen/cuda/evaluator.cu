// The net evaluator: one cooperative kernel that runs in phases. A phase has three steps.
//
// 1. Each thread reduces its own redexes, until it has none, has burnt its fuel or must hold. It then adds to the
//    tally, which gives it ranks: among the idle, the spare redexes, the transfers and the jobs. It writes its
//    transfers and its job to the slots of those ranks. Grid barrier.
// 2. Warps share the transfers, and then teams of blocks run the jobs. Each spare redex whose rank an idle thread has
//    goes to the slot of that rank. The first thread decides whether the launch ends. Grid barrier.
// 3. Idle threads of evenly spaced ranks take those redexes. One that left transfers or a job finishes them off.
//
// So each queue, the tally and `ending` are written on one side of a barrier and read on the other, with a barrier more
// before they are written again, and every thread branches and leaves on the same values. Even and odd phases have
// their own tallies: one is cleared in step 2 of a phase that uses the other.

// The most calls, returns and redexes that a thread goes through in one phase.
#define FUEL 1024u
// Even with no thread idle, each keeps a few redexes, of which the oldest can be handed over later.
#define LEAST_REDEX_LIMIT 8u
// The phases after which every thread gives all its free objects to the pool.
#define SWEEP_PERIOD 1024u

HOT bool is_held(Machine *m) { return thread_of(m)->held.frame != 0; }

HOT Addr held_slots(Machine *m) { return Addr_word(thread_of(m)->held.frame, FRAME_SLOTS); }

// Step 1. A thread stops early once it has had a redex to spare for `quantum` steps.
COLD void work(Machine *m, u32 quantum) {
  Thread *t = thread_of(m);
  t->must_hold = false;
  m->fuel = t->job_bytes == 0 ? FUEL : 0;
  if (is_held(m) && m->fuel > 0) {
    const Cursor at = t->held;
    t->held.frame = 0;
    Machine_walk(m, at);
  }
  if (t->received.a != 0) Machine_push_redex(m, t->received);
  t->received.a = 0;
  while (m->redexes > 0 && !is_out_of_fuel(m)) {
    Machine_interact(m, Machine_pop_newest(m));
    if (m->redexes > 1 && quantum-- == 0) break;
  }

  lower_reservation(m, t->reservation);
  if (is_yielding(m)) {
    Machine_call_instead(m, t->held, t->resumption - 1, t->arguments);
    t->held.frame = 0;
    t->resumption = 0;
  } else if (HAS_JOBS && t->job_bytes != 0 && make_reservation(m, t->job_bytes)) {
    t->job_bytes = 0;
    t->job.record = begin_job(m, t->job.def, held_slots(m));
  }
}

// With fewer chains than warps, several warps share each.
HOT void share_all_transfers(Machine *m, u32 chains) {
  const u32 warps = grid_threads() / WARP_SIZE, lanes = u32_max(warps / chains, 1) * WARP_SIZE;
  const u32 groups = grid_threads() / lanes, group = grid_thread() / lanes;
  for (u32 rank = group; group < groups && rank < chains; rank += groups)
    share_transfers(m, thread_slots[rank].transfers, Share{grid_thread() % lanes, lanes});
}

// Likewise, with blocks. A team's barrier is in the first slot of its first block.
HOT void run_all_jobs(Machine *m, u32 jobs) {
  const u32 blocks = u32_max(gridDim.x / jobs, 1), teams = gridDim.x / blocks, number = blockIdx.x / blocks;
  const Team team = {blockIdx.x % blocks, blocks, &thread_slots[number * blocks * BLOCK_SIZE].barrier};
  for (u32 rank = number; number < teams && rank < jobs; rank += teams) {
    run_job(m, thread_slots[rank].job, team);
    block_barrier();
  }
}

// Step 3, for a thread that left transfers or a job.
COLD void finish_off(Machine *m) {
  Thread *t = thread_of(m);
  while (t->transfers != 0) retire_transfer(m);
  if (HAS_JOBS && t->job.record != 0) {
    end_job(m, t->job, held_slots(m));
    t->job.record = 0;
    lower_reservation(m, t->reservation);
  }
}

// While hand-overs multiply the busy threads, a fork tree spreads one level a phase, before any thread starts on a
// leaf. While they do not, as in a one-sided chain of forks, a thread makes twice as many redexes before each.
HOT u32 next_quantum(u32 quantum, u32 busy, u32 busy_before, u32 handed) {
  if (busy == grid_threads()) return FUEL;
  if (handed == 0) return busy == 1 ? 0 : quantum / 4;
  return 2 * busy >= 3 * busy_before ? quantum : u32_min(2 * quantum + 1, FUEL);
}

HOT u64 headroom_for(u64 busy) { return busy * control->step_bytes + control->job_bytes; }

HOT bool must_grow(u32 busy) {
  return load_relaxed(&control->wanted) != 0 || load_relaxed(&control->top) + headroom_for(busy) > control->limit;
}

// Gives each lane that `counts` a rank. A warp adds once, since additions to one word take turns. All its lanes call.
HOT u64 take_rank(u64 *count, bool counts) {
  const u32 lane = threadIdx.x % WARP_SIZE, lanes = __ballot_sync(ALL_LANES, counts);
  const u64 first = lane == 0 && lanes != 0 ? atomicAdd(count, (u64)bits_set(lanes)) : 0;
  const u64 rank = __shfl_sync(ALL_LANES, first, 0) + bits_set(lanes & ((1u << lane) - 1));
  // Lane 0 may have left.
  leave_if_failed();
  return rank;
}

// Runs one phase, and says whether the launch goes on.
HOT bool run_phase(Machine *m, u64 phase, u32 *busy, u32 *quantum, u64 deadline) {
  Thread *t = thread_of(m);
  Tally *tally = &control->tallies[phase % 2];
  const bool leads = grid_thread() == 0;

  t->redex_limit = LEAST_REDEX_LIMIT + grid_threads() - *busy;
  if (m->redexes > 0 || is_held(m) || t->received.a != 0) work(m, *quantum);
  const bool is_idle = m->redexes == 0 && !is_held(m);
  const u64 spare = is_idle ? 0 : m->redexes - !is_held(m);
  u64 rank = take_rank(&tally->idle, is_idle);
  if (spare > 0) rank = atomicAdd(&tally->spare_redexes, spare);
  const u64 transfers_rank = take_rank(&tally->transfers, t->transfers != 0);
  if (t->transfers != 0) thread_slots[transfers_rank].transfers = t->transfers;
  if (t->job.record != 0) thread_slots[atomicAdd(&tally->jobs, 1ull)].job = t->job;
  grid_barrier();

  const u32 idle = (u32)load_relaxed(&tally->idle), handed = (u32)u64_min(idle, load_relaxed(&tally->spare_redexes));
  const u32 transfers = (u32)load_relaxed(&tally->transfers), jobs = (u32)load_relaxed(&tally->jobs);
  if (transfers > 0) share_all_transfers(m, transfers);
  if (HAS_JOBS && jobs > 0) {
    // A job may use what a transfer has filled, and may allocate.
    if (transfers > 0) grid_barrier();
    run_all_jobs(m, jobs);
    grid_barrier();
  }
  const u32 busy_before = *busy;
  *busy = grid_threads() - idle + handed;
  *quantum = next_quantum(*quantum, *busy, busy_before, handed);
  for (const u64 end = u64_min(rank + spare, handed); !is_idle && rank < end; rank++)
    thread_slots[rank].redex = Machine_pop_oldest(m);
  give_surplus(m, phase % SWEEP_PERIOD == SWEEP_PERIOD - 1);
  if (leads) {
    control->tallies[1 - phase % 2] = Tally{};
    control->ending = *busy == 0 || must_grow(*busy) || nanoseconds() >= deadline;
  }
  grid_barrier();

  t->headroom = headroom_for(*busy);
  // Neighbouring ranks are lanes of one warp, so a few redexes go to threads far apart, on many multiprocessors.
  const u32 gap = idle / u32_max(handed, 1);
  if (is_idle && (u32)rank % gap == 0 && (u32)rank / gap < handed) {
    t->received = thread_slots[(u32)rank / gap].redex;
    m->counts.steals++;
  }
  if (t->transfers != 0 || t->job.record != 0) finish_off(m);
  return load_relaxed(&control->ending) == 0;
}

HOT void report(u64 *total, u64 *share) {
  if (*share != 0) atomicAdd(total, *share);
  *share = 0;
}

// The staging buffer starts with `stores` pairs and then `redexes` redexes. The launch ends when no work is left, when
// the heap must grow, or with the first phase after `budget` nanoseconds. Every thread's state is then in its slot.
extern "C" __global__ void __launch_bounds__(BLOCK_SIZE, RESIDENT_BLOCKS) reduce(u64 stores, u64 redexes, u64 budget) {
  if (threadIdx.x == 0) barriers_passed = has_block_failed = 0;
  __syncthreads();
  const u64 deadline = u64_saturating_add(nanoseconds(), budget), first_phase = control->phases;
  const u64 *staging = (const u64 *)global_at(buffers.staging);
  Thread thread = thread_slots[grid_thread()].thread;
  Machine *m = &thread.machine;
  u32 busy = (u32)control->busy, quantum = 0;
  thread.headroom = headroom_for(busy);

  for (u64 index = grid_thread(); index < stores; index += grid_threads())
    Machine_store(m, staging[2 * index], staging[2 * index + 1]);
  grid_barrier();
  for (u64 index = 0; grid_thread() == 0 && index < redexes; index++)
    Machine_push_redex(m, ((const Redex *)staging)[stores + index]);

  u64 phase = first_phase;
  while (run_phase(m, phase++, &busy, &quantum, deadline)) continue;

  if (grid_thread() == 0) {
    control->busy = busy;
    control->phases = phase;
    if (busy == 0) fill_requests(m);
  }
  thread.high_water -= Counts_live(m->counts);
  report(&control->counts.interactions, &m->counts.interactions);
  report(&control->counts.steals, &m->counts.steals);
  report(&control->counts.cells_copied, &m->counts.cells_copied);
  report(&control->counts.allocations, &m->counts.allocations);
  report(&control->counts.frees, &m->counts.frees);
  report(&control->counts.count_updates, &m->counts.count_updates);
  if (threadIdx.x == 0) atomicAdd(&control->block_barriers, barriers_passed);
  thread_slots[grid_thread()].thread = thread;
}
