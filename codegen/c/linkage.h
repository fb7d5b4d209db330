// The words that start a definition on the CPU, beside the prelude's HOT, FN and COLD. This text compiles as it is, but
// `toolchain/src/units/` divides a long one into translation units by these words. Where one unit uses another's
// definition, the word gains the prefix SHARED_.

#ifdef __clang__
#define NO_CLONE
#define LITTLE_EFFORT
#define NO_EFFORT __attribute__((optnone))
#else
#define NO_CLONE __attribute__((noclone))
// Most of the time at -O1 would go on taking views apart into registers.
#define LITTLE_EFFORT __attribute__((optimize("O1", "no-tree-sra", "optimize-sibling-calls", "fp-contract=off")))
#define NO_EFFORT __attribute__((optimize("O0", "fp-contract=off")))
#endif

// A rule that is compiled once. Left to itself, gcc unrolls a recursion several levels deep, with a copy of the
// vectorised leaf in each, and then does so again for each constant depth and in each caller.
#define SINGLE COLD NO_CLONE
#define LIGHT COLD LITTLE_EFFORT
#define UNOPTIMISED COLD NO_EFFORT
// A variable, or a table of functions.
#define GLOBAL static
// A function that the run time looks up.
#define PUBLIC

#define SHARED_GLOBAL __attribute__((visibility("hidden")))
#define SHARED_COLD SHARED_GLOBAL __attribute__((noinline))
#define SHARED_AUTO SHARED_COLD
#define SHARED_SINGLE SHARED_COLD NO_CLONE
#define SHARED_LIGHT SHARED_COLD LITTLE_EFFORT
#define SHARED_UNOPTIMISED SHARED_COLD NO_EFFORT
