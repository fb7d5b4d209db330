// Ordinary kernels have no heap, and an Addr is the device's own address of a cell.

#define heap_at(addr) __cvta_global_to_generic(addr)
#define ANY_ALIAS(T) T

#define WARP_SIZE 32u
#define ALL_LANES 0xFFFFFFFFu

// The machine's rules come along unused, without the platform functions that they call.
#ifdef __CUDACC_RTC__
#pragma nv_diag_suppress 114
#elif defined(__clang__)
#pragma clang diagnostic ignored "-Wundefined-internal"
#endif
