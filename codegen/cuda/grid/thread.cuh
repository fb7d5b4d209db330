// A thread of an ordinary kernel: how it starts, how it stops the run, and the schedule of a map.

#define GRID_KERNEL(name, ...)                                                                                         \
  extern "C" __global__ void __launch_bounds__(GRID_BLOCK_SIZE) name(Workspace *workspace, Report *report, __VA_ARGS__)

// A kernel does nothing once an earlier one has failed, since it might never end on what that left unwritten. Of the
// machine only the site of a fail-stop is used, and two addresses.
#define BEGIN_THREAD(can_fail)                                                                                         \
  if (can_fail && *(volatile u32 *)&workspace->failed) leave_kernel();                                                 \
  Machine machine, *const m = &machine;                                                                                \
  machine.site = 0, machine.gate = (Addr)workspace, machine.services = (Addr)report

// Barriers and shuffles do not wait for a thread that has exited.
HOT NORETURN void leave_kernel() {
#ifdef BEND_EMULATOR
  emulator_exit();
#else
  asm volatile("exit;");
  __builtin_unreachable();
#endif
}

// The first to raise the flag writes the report, which lies in the host's memory. The host reads it after its next
// wait.
HOT NORETURN void Machine_fail(Machine *self, Cause cause, u64 first, u64 second) {
  if (atomicCAS(&((Workspace *)self->gate)->failed, 0u, 1u) == 0) {
    *(Report *)self->services = Report{cause, {first, second}, self->site};
    __threadfence_system();
  }
  leave_kernel();
}

#ifdef BEND_EMULATOR
// The emulator counts the sectors that warps touch.
template <class T> struct CountedCells {
  T *first;

  __attribute__((always_inline)) T &operator[](i64 index) const {
    emulator_access(first + index);
    return first[index];
  }
};
#undef CELLS
#define CELLS(T, view) (CountedCells<T>{(T *)heap_at((view).first)})

HOT void *dynamic_shared() { return emulator_dynamic_shared(); }
#else
HOT void *dynamic_shared() {
  extern __shared__ __align__(16) u8 bytes[];
  return bytes;
}
#endif

// A count is below 2^32.
template <class Element> HOT void grid_map(i64 count, Element element) {
  const u32 index = blockIdx.x * GRID_BLOCK_SIZE + threadIdx.x;
  if (index < (u32)count) element(index);
}
