// Barriers and shuffles do not wait for a thread that has exited.
HOT NORETURN void leave_kernel() {
#ifdef BEND_EMULATOR
  emulator_exit();
#else
  asm volatile("exit;");
  __builtin_unreachable();
#endif
}
