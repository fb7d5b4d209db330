// What an emulated module and the runner that loads it know of each other. Both texts begin with this one.

struct dim3 {
  unsigned x, y, z;
};

namespace emulator {

typedef unsigned long long Word;

// A module exports one of these for each kernel, under the name `emulator_kernel_NAME`.
struct Kernel {
  unsigned parameters;
  void (*call)(const Word *arguments);
  // Gives an address within the calling block's shared memory, which is the module's thread-local storage.
  void *(*shared_memory)();
};

// What the lanes of a warp do together. Each brings a value, and gets an answer.
enum Collective {
  SYNC,
  // The value of the lane that it names.
  SHUFFLE,
  // The lanes whose value is not zero.
  BALLOT,
};

} // namespace emulator

extern "C" {

extern __thread dim3 threadIdx __attribute__((tls_model("initial-exec")));
extern __thread dim3 blockIdx __attribute__((tls_model("initial-exec")));
extern __thread dim3 blockDim __attribute__((tls_model("initial-exec")));
extern __thread dim3 gridDim __attribute__((tls_model("initial-exec")));

[[noreturn]] void emulator_trap();
// Stands for `exit`, by which a thread of a failed kernel leaves. No barrier or collective waits for it, and a shuffle
// from its lane gives nonsense.
[[noreturn]] void emulator_exit();
void *emulator_dynamic_shared();
// Counts a load or a store, for the instruction that called: of so many bytes of shared memory, or else of global
// memory.
void emulator_access(const void *address, unsigned shared_bytes = 0);
void emulator_sync_threads(int line);
emulator::Word emulator_collective(emulator::Collective kind, unsigned mask, emulator::Word value, unsigned source);
// Nanoseconds on a clock that each `__syncthreads` of the calling block advances, so that runs can be repeated.
emulator::Word emulator_clock();
// Lets every other thread run. A spin loop that calls this costs no processor time, and is watched for deadlock.
void emulator_nap();
// These two surround each atomic access, and either may switch threads. `seen` is the value that it found.
void emulator_before_atomic(const volatile void *address, unsigned size);
void emulator_after_atomic(const volatile void *address, unsigned size, emulator::Word seen, bool changed);
}
