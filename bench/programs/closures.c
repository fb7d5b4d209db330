// The job of closures.bend. A closure is a code pointer and its captures, from a free list. A call frees it.
#include "twin.h"
#ifndef SIZE
#define SIZE 1500
#endif
enum { BATCHES = 64, DEPTH = 8 };

// A step takes a number and a continuation. A continuation ignores its last argument.
typedef struct Closure Closure;
typedef u32 Code(Closure *self, u32 x, Closure *next);
struct Closure {
  Code *code;
  Closure *first, *second;
  u32 seed;
};

static _Thread_local Closure *spare;

static Closure *make(Code *code, Closure *first, Closure *second, u32 seed) {
  Closure *closure = spare ? spare : calloc(1, sizeof(Closure));
  spare = closure->first;
  *closure = (Closure){code, first, second, seed};
  return closure;
}

static Closure take(Closure *closure) {
  Closure captures = *closure;
  closure->first = spare;
  spare = closure;
  return captures;
}

static u32 call(Closure *closure, u32 x, Closure *next) { return closure->code(closure, x, next); }

static u32 add(Closure *self, u32 x, Closure *next) { return call(next, x + take(self).seed, NULL); }

static u32 multiply(Closure *self, u32 x, Closure *next) { return call(next, x * (take(self).seed | 1), NULL); }

static u32 flip(Closure *self, u32 x, Closure *next) { return call(next, x ^ take(self).seed, NULL); }

static u32 add_after(Closure *self, u32 x, Closure *next) {
  u32 seed = take(self).seed;
  return call(next, x, NULL) + seed;
}

static u32 resume(Closure *self, u32 x, Closure *unused) {
  Closure captures = take(self);
  return call(captures.first, x, captures.second);
}

static u32 then(Closure *self, u32 x, Closure *next) {
  Closure captures = take(self);
  return call(captures.first, x, make(resume, captures.second, next, 0));
}

static u32 finish(Closure *self, u32 x, Closure *unused) {
  take(self);
  return x;
}

static Closure *pipeline(int depth, u32 i) {
  static Code *const steps[] = {add, multiply, flip, add_after};
  if (depth == 0) return make(steps[noise(i) >> 30], NULL, NULL, noise(i));
  Closure *first = pipeline(depth - 1, 2 * i);
  return make(then, first, pipeline(depth - 1, 2 * i + 1), 0);
}

int main(void) {
  u32 total = 0;
#pragma omp parallel for reduction(+ : total)
  for (u32 batch = 0; batch < BATCHES; batch++) {
    u32 value = batch;
    for (u32 i = 0; i < SIZE; i++) {
      Closure *run = pipeline(DEPTH, batch * SIZE + i);
      value = call(run, value, make(finish, NULL, NULL, 0));
    }
    total += value;
  }
  printf("%u\n", total);
}
