// One thread block: an OS thread that runs its GPU threads as fibers, in an order drawn from a seed.

#include <link.h>
#include <utility>

__thread dim3 threadIdx, blockIdx, blockDim, gridDim;

struct Launch {
  const emulator::Kernel *kernel;
  unsigned blocks, threads;
  Word seed;
  std::vector<Word> arguments;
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

// A live thread is running, waiting in its warp, or in one of three lists: `ready`, `napping` or `at_barrier`. A round
// ends when `ready` is empty. The nappers then run again, after a wait for other blocks if the round changed nothing.
class Block {
public:
  static inline thread_local Block *current;

  void run(const Launch &launch, unsigned index) {
    this->launch = &launch;
    blockIdx = {index, 0, 0};
    blockDim = {launch.threads, 1, 1};
    gridDim = {launch.blocks, 1, 1};
    random = {Random{launch.seed}.next() ^ Random{index}.next() << 1};
    until_preemption = until_alarm = 1;
    waiter.polls.clear();
    poison_shared_memory(*launch.kernel);
    stacks.reserve(launch.threads);
    suspended.resize(launch.threads);
    warps.resize((launch.threads + Warp::LANES - 1) / Warp::LANES);
    for (live = 0; live < launch.threads; live++) {
      suspended[live] = stacks.start(live, thread_main);
      ready.push_back(live);
    }
    threadIdx = {choose(), 0, 0};
    switch_stack(&home, suspended[threadIdx.x]);
  }

  void sync_threads(int line) {
    if (at_barrier.empty()) barrier_line = line;
    if (line != barrier_line)
      fault(LAUNCH_FAILED, "threads of a block wait at different __syncthreads, lines %d and %d", barrier_line, line);
    at_barrier.push_back(threadIdx.x);
    if (at_barrier.size() == blockDim.x) {
      ready.swap(at_barrier);
      clock += BARRIER_NANOSECONDS;
    }
    run_another();
  }

  Word collective(Warp::Arrival arrival) {
    unsigned lane = threadIdx.x % Warp::LANES, first = threadIdx.x - lane;
    Warp &warp = warps[first / Warp::LANES];
    for (unsigned freed = warp.arrive(lane, arrival); freed; freed &= freed - 1)
      ready.push_back(first + __builtin_ctz(freed));
    run_another();
    return warp.answers[lane];
  }

  void nap() {
    napping.push_back(threadIdx.x);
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
  Word clock = 0;

private:
  // The most chances to switch that a thread passes up in a row. Each atomic gives two.
  static constexpr unsigned LONGEST_RUN = 32;
  // Switches after which nappers run again even though others are ready, who may be spinning on them.
  static constexpr unsigned ALARM = 4096;
  static constexpr Word BARRIER_NANOSECONDS = 2500;

  static void thread_main() {
    current->launch->kernel->call(current->launch->arguments.data());
    if (--current->live == 0) switch_stack(&current->suspended[threadIdx.x], current->home);
    current->run_another();
  }

  // No thread of the block can run, whatever the other blocks do.
  [[noreturn]] void report_standstill() const {
    for (const Warp &warp : warps)
      if (warp.waiting) fault(LAUNCH_FAILED, "lanes %#x of a warp wait for others of their mask", warp.waiting);
    fault(LAUNCH_FAILED, "some threads have ended, and others wait at the __syncthreads of line %d", barrier_line);
  }

  void maybe_preempt() {
    if (--until_preemption) return;
    until_preemption = 1 + random.below(LONGEST_RUN);
    ready.push_back(threadIdx.x);
    run_another();
  }

  void run_another() {
    unsigned from = threadIdx.x, to = choose();
    threadIdx.x = to;
    if (from != to) switch_stack(&suspended[from], suspended[to]);
  }

  unsigned choose() {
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
  std::vector<unsigned> ready, napping, at_barrier;
  unsigned live, until_preemption, until_alarm;
  int barrier_line;
  bool round_wrote = false;
  Random random;
  Waiter waiter;
};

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
