// The CPU's platform functions, and what only its fused rules do: fork, apply closures, recurse, vectorise.

// A latent branch of a fork, at the start of a record that holds its arguments and results.
typedef struct Task {
  void (*run)(Machine *, struct Task *);
  u32 done;
  u32 site;
  // The stack pointer of the rule that forked.
  u64 level;
  u64 offered_at;
} Task;

// The scheduler, as the run time's `fused.rs` declares it.
typedef struct {
  void (*new_chunk)(Machine *);
  Addr (*adopt)(Machine *, u32);
  Addr (*claim)(Machine *, u64, bool);
  void (*give_back)(Machine *, Addr, u64);
  void (*fail)(Machine *, Cause, u64, u64);
  void (*offer)(Machine *, Task *);
  bool (*join)(Machine *, Task *);
  Term (*offload)(Machine *, Term);
  void (*trace)(Machine *, Term, u32, u32);
  Term (*reduce_closure)(Machine *, Term, Term);
  i64 (*worker_count)(Machine *);
} Callbacks;

GLOBAL const Callbacks *scheduler;

_Static_assert(sizeof(1.0) == sizeof(f64), "a flag in CC, such as -fsingle-precision-constant, would change results");

PUBLIC void bend_connect(const Callbacks *callbacks) {
  // A flag in CC may have linked in code that, as this library was loaded, told the thread to flush subnormals to zero.
  fesetenv(FE_DFL_ENV);
  __atomic_store_n(&scheduler, callbacks, __ATOMIC_RELAXED);
}

PUBLIC bool bend_fire(Machine *m, u32 def, Addr slots) { return Machine_fire_fused(m, def, slots); }

HOT u64 Machine_load_acquire(Machine *self, Addr addr) {
  return __atomic_load_n((u64 *)heap_at(addr), __ATOMIC_ACQUIRE);
}

HOT u64 Machine_load_count(Machine *self, Addr addr) { return Machine_load_acquire(self, addr); }

HOT u64 Machine_exchange(Machine *self, Addr addr, u64 bits) {
  return __atomic_exchange_n((u64 *)heap_at(addr), bits, __ATOMIC_ACQ_REL);
}

HOT void Machine_add_relaxed(Machine *self, Addr addr, u64 amount) {
  __atomic_fetch_add((u64 *)heap_at(addr), amount, __ATOMIC_RELAXED);
}

HOT u64 Machine_subtract(Machine *self, Addr addr, u64 amount) {
  return __atomic_fetch_sub((u64 *)heap_at(addr), amount, __ATOMIC_ACQ_REL);
}

HOT u32 Machine_compare_swap32(Machine *self, Addr addr, u32 expected, u32 bits) {
  __atomic_compare_exchange_n((u32 *)heap_at(addr), &expected, bits, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
  return expected;
}

FN void Machine_copy_bytes(Machine *self, Addr to, Addr from, u64 bytes) {
  __builtin_memcpy(heap_at(to), heap_at(from), bytes);
}

HOT u32 Machine_code_word(Machine *self, u32 position, u32 offset) {
  return ((const u32 *)heap_at(self->code))[position + offset];
}

COLD void Machine_new_chunk(Machine *self) { scheduler->new_chunk(self); }

COLD Addr Machine_adopt(Machine *self, u32 size_class) { return scheduler->adopt(self, size_class); }

COLD Addr Machine_claim(Machine *self, u64 words, bool zeroed) { return scheduler->claim(self, words, zeroed); }

COLD void Machine_give_back(Machine *self, Addr addr, u64 words) { scheduler->give_back(self, addr, words); }

COLD Term Machine_offload(Machine *self, Term closure) { return scheduler->offload(self, closure); }

COLD void Machine_trace(Machine *self, Term text, u32 stops, u32 site) { scheduler->trace(self, text, stops, site); }

COLD NORETURN void Machine_fail(Machine *self, Cause cause, u64 first, u64 second) {
  scheduler->fail(self, cause, first, second);
  UNREACHABLE();
}

HOT i64 worker_count(Machine *m) { return scheduler->worker_count(m); }

HOT bool gate_is_open(const Machine *m) { return __atomic_load_n((u32 *)heap_at(m->gate), __ATOMIC_RELAXED); }

HOT bool Machine_wants_work(Machine *self) { return gate_is_open(self); }

HOT bool Machine_holds_back(Machine *self, Opcode opcode, Cursor at) { return false; }

HOT u64 Machine_update_directly(Machine *self, Addr cell, u32 primitive, u32 value) { return ~0ull; }

HOT bool Machine_delegates_fill(Machine *self, Addr first, u64 words, u64 word) { return false; }

// Rules that launch kernels have their own, in `launch.h`.
#ifndef DEVICE_SCALARS
HOT bool Machine_delegates_copy(Machine *self, View to, View from, bool moves, bool is_new) { return false; }
#endif

// The address of a local would do, but it keeps the compiler from turning calls into jumps.
HOT u64 stack_pointer(void) {
#if defined(__x86_64__) || defined(__aarch64__)
  u64 pointer;
#ifdef __x86_64__
  __asm__("mov %%rsp, %0" : "=r"(pointer));
#else
  __asm__("mov %0, sp" : "=r"(pointer));
#endif
  return pointer;
#else
  return (u64)__builtin_frame_address(0);
#endif
}

// The whole cost of a fork that no other worker needs. `schedule/gate.rs` keeps the floors.
HOT bool offers_fork(const Machine *m, u32 site) {
  return stack_pointer() > __atomic_load_n((u64 *)heap_at(m->gate) + 1 + site, __ATOMIC_RELAXED);
}

HOT void check_stack(Machine *m) {
  if (UNLIKELY(stack_pointer() < m->stack_limit)) Machine_fail(m, Cause_StackOverflow, 0, 0);
}

// A loop that only loads and stores is passed these in place of a view, which is many words.
#define FIRST_CELL(view) ((view).first)
#define CELLS_AT(address) ((View){.first = (address)})

// For a node that lies at `address`, where a copy replaces it.
HOT Term unshare_at(Machine *m, Addr address, Term node, u32 fields) {
  if (UNLIKELY(!Machine_is_unique(m, node))) Machine_store(m, address, node = Machine_unshare(m, node, fields));
  return node;
}

// C promises no tail calls. So a rule makes one only while the stack is shallow, as it stays if the compiler does jump.
// Otherwise the rule returns `bounce`, and its caller settles that.
HOT bool is_shallow(const Machine *m) { return !UNLIKELY(stack_pointer() < m->shallow_limit); }

typedef Term (*ClosureRule)(Machine *, Term closure, Term argument);
FN ClosureRule closure_rule(u32 def);

// A definition that gives another closure has one of its own. The others have `bounce_twice`.
typedef Term (*CurriedRule)(Machine *, Term closure, Term argument, Term second);
FN CurriedRule curried_rule(u32 def);

HOT Term bounce(Machine *m, Term closure, Term argument) {
  m->bounce_closure = closure;
  m->bounce_argument = argument;
  return Term_pack(Tag_BOUNCE, 0, 0);
}

HOT u32 closure_id(Machine *m, Term closure);

HOT Term enter(Machine *m, Term closure, Term argument) {
  return closure_rule(closure_id(m, closure))(m, closure, argument);
}

HOT Term settle(Machine *m, Term result) {
  while (Term_tag(result) == Tag_BOUNCE) result = enter(m, m->bounce_closure, m->bounce_argument);
  return result;
}

HOT Term tail_enter(Machine *m, Term closure, Term argument) {
  return is_shallow(m) ? enter(m, closure, argument) : bounce(m, closure, argument);
}

COLD Term bounce_twice(Machine *m, Term closure, Term argument, Term second) {
  check_stack(m);
  return bounce(m, settle(m, enter(m, closure, argument)), second);
}

HOT Term enter_twice(Machine *m, Term closure, Term argument, Term second) {
  return curried_rule(closure_id(m, closure))(m, closure, argument, second);
}

HOT Term tail_enter_twice(Machine *m, Term closure, Term argument, Term second) {
  return is_shallow(m) ? enter_twice(m, closure, argument, second) : bounce_twice(m, closure, argument, second);
}

// The rule of every closure whose definition has no fused rule.
COLD Term enter_reducer(Machine *m, Term closure, Term argument) {
  check_stack(m);
  return scheduler->reduce_closure(m, closure, argument);
}

// Fires a definition that the reducer has entered through a closure.
COLD bool fire_closure(Machine *m, u32 def, Addr slots) {
  if (!closure_rule(def) || closure_rule(def) == enter_reducer) return false;
  u32 captures = u32_saturating_sub(Machine_head(m, def, Head_Params), 1);
  Term closure = Machine_object(m, Tag_CLOSURE, def, captures);
  for (u32 index = 0; index < captures; index++) {
    Machine_set_field(m, closure, index, Machine_term_at(m, Addr_word(slots, index)));
  }
  Machine_store(m, slots, settle(m, enter(m, closure, Machine_term_at(m, Addr_word(slots, captures)))));
  return true;
}

// A definition by which the reducer may enter has one of these.
typedef void (*FireRule)(Machine *, Addr slots);
FN FireRule fire_rule(u32 def);

HOT bool Machine_fire_fused(Machine *m, u32 def, Addr slots) {
  if (!fire_rule(def)) return fire_closure(m, def, slots);
  fire_rule(def)(m, slots);
  return true;
}

// C has no operator for `fma` on vectors. Given a loop over the lanes, gcc keeps the sum in memory.
// A unit holds only the functions whose names it spells out.
#define FMA_F32 F32_fma
#define FMA_F64 F64_fma
#define EACH_LANE(Type, lanes)                                                                                         \
  _Pragma("GCC unroll 16") for (u32 lane = 0; lane < lanes; lane++) c[lane] = FMA_##Type(a[lane], b[lane], c[lane])
#ifdef __FMA__
#define FUSE(Type, lanes, instruction) c = __builtin_ia32_##instruction(a, b, c)
#else
#define FUSE(Type, lanes, instruction) EACH_LANE(Type, lanes)
#endif
// In all lanes, and with the usual rounding.
#ifdef __AVX512F__
#define FUSE_WIDE(Type, lanes, instruction) c = __builtin_ia32_##instruction##_mask(a, b, c, -1, 4)
#else
#define FUSE_WIDE(Type, lanes, instruction) EACH_LANE(Type, lanes)
#endif
#define VECTOR_FMA(Type, T, lanes, fuse, instruction)                                                                  \
  HOT VECTOR(T, lanes) Type##_fma_x##lanes(VECTOR(T, lanes) a, VECTOR(T, lanes) b, VECTOR(T, lanes) c) {               \
    fuse(Type, lanes, instruction);                                                                                    \
    return c;                                                                                                          \
  }
VECTOR_FMA(F32, f32, 4, FUSE, vfmaddps)
VECTOR_FMA(F32, f32, 8, FUSE, vfmaddps256)
VECTOR_FMA(F32, f32, 16, FUSE_WIDE, vfmaddps512)
VECTOR_FMA(F64, f64, 2, FUSE, vfmaddpd)
VECTOR_FMA(F64, f64, 4, FUSE, vfmaddpd256)
VECTOR_FMA(F64, f64, 8, FUSE_WIDE, vfmaddpd512)
