// Where things lie on the device. An Addr is an offset into the heap's buffer, so the host can move the heap.

__constant__ Buffers buffers;

// Told that an address is global, the compiler knows that a store to it changes no local or shared variable.
#define global_at(address) __cvta_global_to_generic(address)
#define heap_at(addr) global_at(buffers.heap + (addr))
#define control ((Control *)heap_at(0))
#define thread_slots ((ThreadSlot *)global_at(buffers.thread_slots))

// Neither NVRTC nor the emulator has a type that may alias. A block's cells keep one type from its allocation to its
// release, and both of those are calls that are never inlined.
#define ANY_ALIAS(T) T

#define WARP_SIZE 32u
#define ALL_LANES 0xFFFFFFFFu

HOT u32 grid_thread() { return blockIdx.x * BLOCK_SIZE + threadIdx.x; }

HOT u32 grid_threads() { return gridDim.x * BLOCK_SIZE; }

// Every machine on the device is the first field of a Thread.
HOT Thread *thread_of(Machine *m) { return (Thread *)m; }

// Ends the thread's share of this phase: loops yield, and the walk stops before its next agent.
HOT void hold(Machine *m) {
  thread_of(m)->must_hold = true;
  m->fuel = 0;
}
