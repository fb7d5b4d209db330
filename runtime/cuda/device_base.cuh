// On the device an Addr is an offset into one buffer, whose address each block keeps here.
static __shared__ u8 *heap_base;
#define heap_at(addr) ((void *)(heap_base + (addr)))

// Neither NVRTC nor the emulator has a type that may alias. A block's cells keep one type from its allocation to its
// release, and both of those are calls that are never inlined.
#define ANY_ALIAS(T) T
