// Teams of whole blocks, and their barriers. The grid is one team, and jobs divide it into others.

static __shared__ u64 barriers_passed;

// A `__syncthreads` that `--stats` counts. It is a macro so that the emulator can tell its call sites apart.
#define block_barrier() (__syncthreads(), leave_if_failed(), (void)(threadIdx.x == 0 && barriers_passed++))

typedef struct {
  // This block's place among the team's.
  u32 block, blocks;
  u32 *barrier;
} Team;

HOT u32 team_thread(Team team) { return team.block * BLOCK_SIZE + threadIdx.x; }

HOT u32 team_threads(Team team) { return team.blocks * BLOCK_SIZE; }

// The protocol: one thread of each block adds to the barrier's word, and the amounts come to 2^31. Only the last of
// them can carry into the top bit, so that bit turns over when all have arrived, and the rest are zero again for the
// next use by any team. It cannot turn back before this block arrives again. One fence releases what the block wrote
// before its first `block_barrier`, and the other acquires, for all who pass the second, what the others wrote. The
// polls are relaxed, because an acquire would empty the L1 cache that the blocks still at work are using.
COLD void await_blocks(Team team) {
  const u32 TOP_BIT = 0x80000000u;
  __threadfence();
  const u32 before = atomicAdd(team.barrier, team.block == 0 ? TOP_BIT - (team.blocks - 1) : 1u);
  const u64 start = nanoseconds();
  while (((before ^ load_relaxed(team.barrier)) & TOP_BIT) == 0) {
    if (load_relaxed(&control->failing)) leave_with_block();
    if (nanoseconds() - start >= LONGEST_SPIN) abort_grid(STALLED, 0, 0, 0);
    __nanosleep(40);
  }
  __threadfence();
}

// Every thread of the team calls this equally often. What any wrote before it, all may read after it.
HOT void team_barrier(Team team) {
  block_barrier();
  if (team.blocks == 1) return;
  if (threadIdx.x == 0) await_blocks(team);
  block_barrier();
}

HOT void grid_barrier() { team_barrier(Team{blockIdx.x, gridDim.x, &thread_slots[1].barrier}); }

// The kernel is built for this many blocks on a multiprocessor, whose 64 Ki registers they divide.
#define RESIDENT_BLOCKS 4
#define JOB_REGISTERS (65536u / (RESIDENT_BLOCKS * BLOCK_SIZE))

// The shared memory of whichever job the block is running. It starts undefined.
#define JOB_SHARED_BYTES (16u << 10)
#define JOB_SHARED(T) ((T *)job_shared)
[[maybe_unused]] static __shared__ __align__(16) u8 job_shared[JOB_SHARED_BYTES];
