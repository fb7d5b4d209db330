// The job of pair_sort.bend. Each node comes from malloc, and the sort swaps keys in place.
#include "../twin.h"
#ifndef SIZE
#define SIZE 16
#endif
enum { CUT_OFF = 10 };

// The depth says which it is.
typedef union Tree {
  u32 key;
  union Tree *pair;
} Tree;

static Tree keys(int depth, u32 index) {
  if (depth == 0) return (Tree){.key = (index * 40503 + 12345) & 65535};
  Tree *pair = malloc(2 * sizeof(Tree));
  pair[0] = keys(depth - 1, index * 2);
  pair[1] = keys(depth - 1, index * 2 + 1);
  return (Tree){.pair = pair};
}

static void exchange(int depth, int down, Tree *x, Tree *y) {
  for (; depth > 0; depth--, x = x->pair + 1, y = y->pair + 1) exchange(depth - 1, down, x->pair, y->pair);
  u32 a = x->key, b = y->key;
  int swaps = (a > b) ^ down;
  x->key = swaps ? b : a;
  y->key = swaps ? a : b;
}

static void spread_exchange(int depth, int down, Tree *x, Tree *y) {
  if (depth <= CUT_OFF) {
    exchange(depth, down, x, y);
    return;
  }
  BOTH(depth, spread_exchange(depth - 1, down, x->pair, y->pair),
       spread_exchange(depth - 1, down, x->pair + 1, y->pair + 1));
}

static void merge(int depth, int down, Tree *tree) {
  for (; depth > 0; depth--, tree = tree->pair + 1) {
    exchange(depth - 1, down, tree->pair, tree->pair + 1);
    merge(depth - 1, down, tree->pair);
  }
}

static void spread_merge(int depth, int down, Tree *tree) {
  if (depth <= CUT_OFF) {
    merge(depth, down, tree);
    return;
  }
  spread_exchange(depth - 1, down, tree->pair, tree->pair + 1);
  BOTH(depth, spread_merge(depth - 1, down, tree->pair), spread_merge(depth - 1, down, tree->pair + 1));
}

static void sort(int depth, int down, Tree *tree) {
  if (depth == 0) return;
  BOTH(depth, sort(depth - 1, 0, tree->pair), sort(depth - 1, 1, tree->pair + 1));
  spread_merge(depth, down, tree);
}

static u32 checksum(int depth, Tree tree) {
  return depth == 0 ? tree.key : checksum(depth - 1, tree.pair[0]) * 31 + checksum(depth - 1, tree.pair[1]) * 2;
}

int main(void) {
  Tree tree = keys(SIZE, 0);
#pragma omp parallel
#pragma omp single
  sort(SIZE, 0, &tree);
  printf("%u\n", checksum(SIZE, tree) & 0xFFFFFF);
}
