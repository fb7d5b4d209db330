// What `bend doctor` runs: every thread of a cooperative grid counts itself.

extern "C" __global__ void probe(unsigned long long *threads) { atomicAdd(threads, 1ull); }
