// A thread of an ordinary kernel: how it starts, how it stops the run, and the schedule of a map.

// `bounds` may say how many blocks must fit a multiprocessor, which limits the registers. Told only the size of a
// block, the assembler spills a few to fit one more.
#define GRID_KERNEL(name, bounds, ...)                                                                                 \
  extern "C" __global__ void bounds name(Workspace *workspace, Report *report, ##__VA_ARGS__)
#define ANY_BLOCKS
#define TWO_BLOCKS __launch_bounds__(GRID_BLOCK_SIZE, 2)

#define GRID_WARPS (GRID_BLOCK_SIZE / WARP_SIZE)

// For a lambda. A call would put all that it captures on the stack.
#ifdef BEND_EMULATOR
#define EXPANDED
#else
#define EXPANDED __attribute__((always_inline))
#endif

// A kernel does nothing once an earlier one has failed, since it might never end on what that left unwritten. Of the
// machine only the site of a fail-stop is used, and two addresses.
#define BEGIN_THREAD(can_fail)                                                                                         \
  if (can_fail && *(volatile u32 *)&workspace->failed) leave_kernel();                                                 \
  Machine machine, *const m = &machine;                                                                                \
  machine.site = 0, machine.gate = (Addr)workspace, machine.services = (Addr)report

HOT Workspace *workspace_of(Machine *m) { return (Workspace *)m->gate; }

// Its number in the grid, modulo 2^32.
HOT u32 grid_thread() { return blockIdx.x * GRID_BLOCK_SIZE + threadIdx.x; }

// The same as `warp`, but the compiler knows that all lanes agree. It then needs no code for when they have diverged.
HOT u32 whole_warp() { return from_lane(warp(), 0); }

// The first to raise the flag writes the report, which lies in the host's memory. The host reads it after its next
// wait.
HOT NORETURN void Machine_fail(Machine *self, Cause cause, u64 first, u64 second) {
  if (atomicCAS(&workspace_of(self)->failed, 0u, 1u) == 0) {
    *(Report *)self->services = Report{cause, {first, second}, self->site};
    __threadfence_system();
  }
  leave_kernel();
}

// `reciprocal_of` in `launch.h` has made the multiplier, and above it the shift.
HOT u32 quotient(u32 number, u64 reciprocal) {
  return (u32)((((u64)number * (u32)reciprocal >> 32) + number) >> (u32)(reciprocal >> 32));
}

// A team of so many neighbouring threads runs each iteration. A count is below 2^32.
template <u32 TEAM, class Body> HOT void grid_map(Machine *m, i64 count, Body body) {
  const u32 index = blockIdx.x * (GRID_BLOCK_SIZE / TEAM) + (TEAM == WARP_SIZE ? whole_warp() : threadIdx.x / TEAM);
  if (index <= (u32)(count - 1)) body(index);
}
