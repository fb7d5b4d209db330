// Ordinary kernels have no heap, and an Addr is the device's own address of a cell.

#define heap_at(addr) __cvta_global_to_generic(addr)
#define ANY_ALIAS(T) T

#define WARP_SIZE 32u
#define ALL_LANES 0xFFFFFFFFu

#ifndef BEND_EMULATOR
// The machine's rules come along unused, without the platform functions that they call.
#pragma nv_diag_suppress 114
#endif
