#include <fenv.h>

// On the CPU the heap's base is zero: an Addr is a pointer.
#define heap_at(addr) ((void *)(addr))

typedef u64 __attribute__((may_alias)) any_u64;
typedef u32 __attribute__((may_alias)) any_u32;
typedef u16 __attribute__((may_alias)) any_u16;
typedef u8 any_u8;
#define ANY_ALIAS(T) any_##T
