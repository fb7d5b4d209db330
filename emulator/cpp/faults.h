// What a GPU would report as a fault, or would compute differently from the host.

#include <csignal>

static void on_signal(int signal, siginfo_t *info, void *) {
  if (signal == SIGBUS) fault(OUT_OF_MEMORY, "the host has no memory left for device address %p", info->si_addr);
  if (signal != SIGSEGV) fault(ILLEGAL_INSTRUCTION, "%s", strsignal(signal));
  if (Block::current && Block::current->stacks.contain(info->si_addr))
    fault(HARDWARE_STACK_ERROR, "a thread overflowed its stack of %zu KiB", Stacks::USABLE >> 10);
  fault(ILLEGAL_ADDRESS, "illegal memory access at %#llx", Word(info->si_addr));
}

// Called on each OS thread, as the handler needs a stack that has not overflowed.
static void catch_faults() {
  stack_t spare{};
  spare.ss_size = 128 << 10;
  spare.ss_sp = new char[spare.ss_size];
  sigaltstack(&spare, nullptr);
  struct sigaction action = {};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP}) sigaction(signal, &action, nullptr);
}

void emulator_trap() { fault(LAUNCH_FAILED, "a thread called __trap"); }

// Modules are built with some of UBSan's checks and without its library. These stand in for it, so a failed check is
// a driver error that names its line. With gcc and with clang, a check's description begins with its place.
[[noreturn]] static void failed_check(Status status, const char *what, void *description) {
  struct Location {
    const char *file;
    unsigned line;
  };
  const Location *place = static_cast<Location *>(description);
  fault(status, "%s at %s:%u", what, place->file ? place->file : "?", place->line);
}

extern "C" {
void __ubsan_handle_type_mismatch_v1_abort(void *check, void *) {
  failed_check(MISALIGNED_ADDRESS, "misaligned access", check);
}
void __ubsan_handle_out_of_bounds_abort(void *check, void *) {
  failed_check(ILLEGAL_ADDRESS, "array index out of bounds", check);
}
void __ubsan_handle_shift_out_of_bounds_abort(void *check, void *, void *) {
  failed_check(LAUNCH_FAILED, "shift count out of range", check);
}
void __ubsan_handle_float_cast_overflow_abort(void *check, void *) {
  failed_check(LAUNCH_FAILED, "float out of its integer type's range", check);
}
void __ubsan_handle_divrem_overflow_abort(void *check, void *, void *) {
  failed_check(LAUNCH_FAILED, "integer division by zero or overflow", check);
}
}
