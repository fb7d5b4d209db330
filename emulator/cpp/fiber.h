// Stacks for GPU threads, and the switch between them.

#include <cerrno>
#include <cstdint>
#include <sys/mman.h>

// Pushes the callee-saved registers, stores the stack pointer in `*from`, and resumes the stack at `to`.
extern "C" void switch_stack(void **from, void *to);

#if defined(__x86_64__)
asm(R"(
  .pushsection .text
  .p2align 4
switch_stack:
  pushq %rbp; pushq %rbx; pushq %r12; pushq %r13; pushq %r14; pushq %r15
  movq %rsp, (%rdi)
  movq %rsi, %rsp
  popq %r15; popq %r14; popq %r13; popq %r12; popq %rbx; popq %rbp
  ret
  .popsection
)");
// Six registers, the address to resume at, and the slot of a return address, which aligns the entry's frame.
constexpr int FIRST_FRAME_WORDS = 8, RESUME_SLOT = 6;
#elif defined(__aarch64__)
asm(R"(
  .pushsection .text
  .p2align 4
switch_stack:
  stp x29, x30, [sp, #-160]!
  stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]; stp x23, x24, [sp, #48]
  stp x25, x26, [sp, #64]; stp x27, x28, [sp, #80]
  stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112]; stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144]
  mov x2, sp
  str x2, [x0]
  mov sp, x1
  ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldp x23, x24, [sp, #48]
  ldp x25, x26, [sp, #64]; ldp x27, x28, [sp, #80]
  ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]; ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]
  ldp x29, x30, [sp], #160
  ret
  .popsection
)");
constexpr int FIRST_FRAME_WORDS = 20, RESUME_SLOT = 1;
#else
#error "the CUDA emulator runs on x86-64 and aarch64 only"
#endif

// The stacks of one block, each above a guard. They are kept from launch to launch, and committed as they are used.
class Stacks {
public:
  static constexpr size_t USABLE = 128 << 10;

  void reserve(unsigned wanted) {
    if (wanted <= count) return;
    if (count) munmap(base, count * STRIDE);
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    base = static_cast<char *>(mmap(nullptr, wanted * STRIDE, PROT_READ | PROT_WRITE, flags, -1, 0));
    if (base == MAP_FAILED) exhausted();
    madvise(base, wanted * STRIDE, MADV_NOHUGEPAGE);
    for (count = 0; count < wanted; count++) guard(base + count * STRIDE);
  }

  // Gives a stack pointer that `switch_stack` resumes by entering `entry`, which must not return.
  void *start(unsigned thread, void (*entry)()) const {
    // Staggered, or the tops of all stacks would compete for one cache set.
    char *top = base + (thread + 1) * STRIDE - thread % 32 * 64;
    void **frame = reinterpret_cast<void **>(top) - FIRST_FRAME_WORDS;
    memset(frame, 0, FIRST_FRAME_WORDS * sizeof *frame);
    frame[RESUME_SLOT] = reinterpret_cast<void *>(entry);
    return frame;
  }

  bool contain(const volatile void *address) const { return uintptr_t(address) - uintptr_t(base) < count * STRIDE; }

private:
  // The largest page size, and the distance at which aarch64 code probes its stack.
  static constexpr size_t GUARD = 64 << 10;
  static constexpr size_t STRIDE = GUARD + USABLE;

  // Guard regions (Linux 6.13) spare us two mappings a thread, of which a process may have about 65,000.
  static void guard(char *start) {
    constexpr int GUARD_INSTALL = 102;
    if (madvise(start, GUARD, GUARD_INSTALL) != 0 && mprotect(start, GUARD, PROT_NONE) != 0) exhausted();
  }

  [[noreturn]] static void exhausted() {
    fault(LAUNCH_OUT_OF_RESOURCES, "cannot map the threads' stacks: %s; lower BEND_EMULATOR_BLOCKS", strerror(errno));
  }

  char *base = nullptr;
  unsigned count = 0;
};
