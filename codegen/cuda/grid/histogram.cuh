// Histograms. Each leaf has bins of its own, and as many blocks as any other, which share its keys.

#define ATOMIC(verb, instruction)                                                                                      \
  struct Atomic_##verb {                                                                                               \
    template <class T> HOT void apply(T *cell, T amount) { instruction(cell, amount); }                                \
  }
ATOMIC(add, atomicAdd);
ATOMIC(min, atomicMin);
ATOMIC(max, atomicMax);
ATOMIC(and, atomicAnd);
ATOMIC(or, atomicOr);
ATOMIC(xor, atomicXor);

// `element` gives a key's bin and amount. A block that counts in shared memory adds to the leaf's bins only what is not
// neutral, so the view that `bins_of` gives may be longer than the cells that the keys can reach.
template <u32 BATCH, bool IN_SHARED, class Atomic, class T, class Bins, class Element>
HOT void grid_histogram(i64 leaves, i64 keys, T neutral, Bins bins_of, Element element) {
  const u32 parts = gridDim.x / (u32)leaves, leaf = blockIdx.x / parts;
  const View bins = bins_of(leaf);
  T *const own = (T *)dynamic_shared();
  if (IN_SHARED) {
#pragma unroll 1
    for (u32 bin = threadIdx.x; bin < bins.extents[0]; bin += GRID_BLOCK_SIZE) own[bin] = neutral;
    __syncthreads();
  }
  const auto deposit = [=](decltype(element(0, 0)) key) {
    if (key.r1 != neutral) Atomic::apply(IN_SHARED ? &own[(u32)key.r0] : &CELLS(T, bins)[key.r0], key.r1);
  };
  const i64 WINDOW = GRID_BLOCK_SIZE * BATCH;
  i64 first = blockIdx.x % parts * WINDOW;
#pragma unroll 1
  for (; first + WINDOW <= keys; first += parts * WINDOW) {
    decltype(element(0, 0)) batch[BATCH];
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) batch[k] = element(leaf, first + threadIdx.x + k * GRID_BLOCK_SIZE);
#pragma unroll
    for (u32 k = 0; k < BATCH; k++) deposit(batch[k]);
  }
  // Only the block that has come to the last window has any left.
#pragma unroll 1
  for (i64 key = first + threadIdx.x; key < keys; key += GRID_BLOCK_SIZE) deposit(element(leaf, key));
  if (IN_SHARED) {
    __syncthreads();
#pragma unroll 1
    for (u32 bin = threadIdx.x; bin < bins.extents[0]; bin += GRID_BLOCK_SIZE)
      if (own[bin] != neutral) Atomic::apply(&CELLS(T, bins)[bin], own[bin]);
  }
}
