// One thread block: an OS thread that runs its GPU threads as fibers, in an order drawn from a seed.

#include <link.h>
#include <string>
#include <utility>

__thread dim3 threadIdx, blockIdx, blockDim, gridDim;

static Word volume(dim3 shape) { return Word(shape.x) * shape.y * shape.z; }

static dim3 coordinates(Word index, dim3 shape) {
  if (index < shape.x) return {unsigned(index), 0, 0};
  return {unsigned(index % shape.x), unsigned(index / shape.x % shape.y), unsigned(index / shape.x / shape.y)};
}

struct Launch {
  const emulator::Kernel *kernel;
  dim3 blocks, threads;
  // The blocks that run at once.
  unsigned resident;
  unsigned shared_bytes;
  Word seed;
  std::vector<Word> arguments;
  // What its blocks have counted.
  mutable std::atomic<Word> sectors{0}, barriers{0}, conflicts{0};

  std::string counts() const {
    return std::to_string(sectors) + " " + std::to_string(barriers) + " " + std::to_string(conflicts);
  }
};

// SplitMix64.
struct Random {
  Word state;

  Word next() {
    Word z = state += 0x9E3779B97F4A7C15;
    z = (z ^ z >> 30) * 0xBF58476D1CE4E5B9;
    z = (z ^ z >> 27) * 0x94D049BB133111EB;
    return z ^ z >> 31;
  }

  unsigned below(unsigned bound) { return (next() >> 32) * bound >> 32; }
};

// Shared memory starts each launch undefined, and is limited as a GPU's static shared memory is.
static void poison_shared_memory(const emulator::Kernel &kernel) {
  auto visit = [](dl_phdr_info *module, size_t, void *anchor) {
    constexpr size_t LIMIT = 48 << 10, ANCHOR_AND_PADDING = 64;
    for (int i = 0; i < module->dlpi_phnum; i++) {
      size_t size = module->dlpi_phdr[i].p_memsz;
      if (module->dlpi_phdr[i].p_type != PT_TLS || Word(anchor) - Word(module->dlpi_tls_data) >= size) continue;
      if (size > LIMIT + ANCHOR_AND_PADDING) fault(LAUNCH_OUT_OF_RESOURCES, "more than 48 KiB of shared memory");
      memset(module->dlpi_tls_data, 0xA5, size);
    }
    return 0;
  };
  dl_iterate_phdr(visit, kernel.shared_memory());
}

// A live thread is running, waiting in its warp, or in one of four lists: `ready`, `napping`, `at_barrier` or
// `paused`, with a full log of accesses. A round ends when `ready` and `paused` are empty. The nappers then run
// again, after a wait for other blocks if the round changed nothing.
class Block {
public:
  static inline thread_local Block *current;

  void run(const Launch &launch, Word index) {
    this->launch = &launch;
    blockIdx = coordinates(index, launch.blocks);
    blockDim = launch.threads;
    gridDim = launch.blocks;
    threads = volume(launch.threads);
    random = {Random{launch.seed}.next() ^ Random{index}.next() << 1};
    until_preemption = until_alarm = 1;
    has_exits = false;
    waiter.polls.clear();
    poison_shared_memory(*launch.kernel);
    dynamic_shared.reserve(SHARED_REACH);
    dynamic_shared.assign(launch.shared_bytes, 0xA5);
    sectors.begin(threads);
    stacks.reserve(threads);
    suspended.resize(threads);
    warps.assign((threads + Warp::LANES - 1) / Warp::LANES, Warp{});
    for (auto *list : {&ready, &napping, &at_barrier, &paused}) list->clear();
    for (live = 0; live < threads; live++) {
      suspended[live] = stacks.start(live, thread_main);
      ready.push_back(live);
    }
    threadIdx = coordinates(running = choose(), blockDim);
    switch_stack(&home, suspended[running]);
    settle();
  }

  [[noreturn]] void exit_thread() {
    has_exits = true;
    end_thread();
  }

  void access(const void *instruction, const void *address, unsigned shared_bytes) {
    const Word offset = Word(address) - Word(dynamic_shared.data());
    if (offset < SHARED_REACH && offset + shared_bytes > dynamic_shared.size())
      fault(ILLEGAL_ADDRESS, "byte %llu is past the launch's dynamic shared memory", offset + shared_bytes - 1);
    if (!sectors.record(running, instruction, address, shared_bytes)) return;
    paused.push_back(running);
    run_another();
  }

  void sync_threads(int line) {
    if (at_barrier.empty()) barrier_line = line;
    if (line != barrier_line)
      fault(LAUNCH_FAILED, "threads of a block wait at different __syncthreads, lines %d and %d", barrier_line, line);
    at_barrier.push_back(running);
    pass_barrier_if_full();
    run_another();
  }

  Word collective(Warp::Arrival arrival) {
    const unsigned lane = running % Warp::LANES;
    Warp &warp = warps[running / Warp::LANES];
    wake_lanes(warp.arrive(lane, arrival));
    run_another();
    return warp.answers[lane];
  }

  void nap() {
    napping.push_back(running);
    run_another();
  }

  void before_atomic(const volatile void *address, unsigned size) {
    if (Word(address) & (size - 1)) fault(MISALIGNED_ADDRESS, "misaligned atomic at %#llx", Word(address));
    if (stacks.contain(address)) fault(INVALID_ADDRESS_SPACE, "atomic on a thread's local variable");
    maybe_preempt();
  }

  void after_atomic(const volatile void *address, unsigned size, Word seen, bool changed) {
    if (changed) {
      round_wrote = waiter.wrote = true;
      waiting_room.announce_change(address);
    } else {
      waiter.polls.add(address, size, seen);
    }
    maybe_preempt();
  }

  Stacks stacks;
  std::vector<unsigned char> dynamic_shared;
  Word clock = 0;

private:
  // The most chances to switch that a thread passes up in a row. Each atomic gives two.
  static constexpr unsigned LONGEST_RUN = 32;
  // Switches after which nappers run again even though others are ready, who may be spinning on them.
  static constexpr unsigned ALARM = 4096;
  static constexpr Word BARRIER_NANOSECONDS = 2500;
  // How far an access past the dynamic shared memory is noticed.
  static constexpr Word SHARED_REACH = 128 << 10;

  static void thread_main() {
    current->launch->kernel->call(current->launch->arguments.data());
    current->end_thread();
  }

  // To return while others wait is a mistake, unless the kernel has failed.
  [[noreturn]] void end_thread() {
    if (--live == 0) switch_stack(&suspended[running], home);
    if (has_exits) {
      wake_lanes(warps[running / Warp::LANES].exit(running % Warp::LANES));
      pass_barrier_if_full();
    }
    run_another();
    __builtin_unreachable();
  }

  void pass_barrier_if_full() {
    if (at_barrier.size() != (has_exits ? live : threads)) return;
    ready.swap(at_barrier);
    launch->barriers++;
    clock += BARRIER_NANOSECONDS;
  }

  // Of the running thread's warp.
  void wake_lanes(unsigned lanes) {
    for (; lanes; lanes &= lanes - 1) ready.push_back(running / Warp::LANES * Warp::LANES + __builtin_ctz(lanes));
  }

  // No thread of the block can run, whatever the other blocks do.
  [[noreturn]] void report_standstill() const {
    for (const Warp &warp : warps)
      if (warp.waiting) fault(LAUNCH_FAILED, "lanes %#x of a warp wait for others of their mask", warp.waiting);
    fault(LAUNCH_FAILED, "some threads have ended, and others wait at the __syncthreads of line %d", barrier_line);
  }

  void settle() {
    const SectorCounter::Totals totals = sectors.settle();
    launch->sectors += totals.sectors;
    launch->conflicts += totals.conflicts;
  }

  void maybe_preempt() {
    if (--until_preemption) return;
    until_preemption = 1 + random.below(LONGEST_RUN);
    ready.push_back(running);
    run_another();
  }

  void run_another() {
    unsigned from = running, to = choose();
    threadIdx = coordinates(running = to, blockDim);
    if (from != to) switch_stack(&suspended[from], suspended[to]);
  }

  unsigned choose() {
    if (ready.empty() && !paused.empty()) {
      settle();
      ready.swap(paused);
    }
    if (ready.empty()) {
      if (napping.empty()) report_standstill();
      if (!std::exchange(round_wrote, false)) waiting_room.wait(waiter);
      waiter.polls.clear();
      wake_nappers();
    } else if (--until_alarm == 0) {
      wake_nappers();
    }
    unsigned thread = std::exchange(ready[random.below(ready.size())], ready.back());
    ready.pop_back();
    return thread;
  }

  void wake_nappers() {
    ready.insert(ready.end(), napping.begin(), napping.end());
    napping.clear();
    until_alarm = ALARM;
  }

  const Launch *launch;
  // The stack pointers of the GPU threads, and of the OS thread.
  std::vector<void *> suspended;
  void *home;
  std::vector<Warp> warps;
  std::vector<unsigned> ready, napping, at_barrier, paused;
  SectorCounter sectors;
  unsigned threads, running, live, until_preemption, until_alarm;
  int barrier_line;
  bool round_wrote = false, has_exits;
  Random random;
  Waiter waiter;
};

void emulator_exit() { Block::current->exit_thread(); }
void *emulator_dynamic_shared() { return Block::current->dynamic_shared.data(); }
void emulator_access(const void *address, unsigned shared_bytes) {
  Block::current->access(__builtin_return_address(0), address, shared_bytes);
}
void emulator_sync_threads(int line) { Block::current->sync_threads(line); }
Word emulator_collective(emulator::Collective kind, unsigned mask, Word value, unsigned source) {
  return Block::current->collective({kind, mask, source, value});
}
Word emulator_clock() { return Block::current->clock; }
void emulator_nap() { Block::current->nap(); }
void emulator_before_atomic(const volatile void *address, unsigned size) {
  Block::current->before_atomic(address, size);
}
void emulator_after_atomic(const volatile void *address, unsigned size, Word seen, bool changed) {
  Block::current->after_atomic(address, size, seen, changed);
}
