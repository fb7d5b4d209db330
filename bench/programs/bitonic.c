// The job of bitonic.bend: a tree of pointers from one pool, sorted in place, with tasks down to a cut-off.
#include "twin.h"
#ifndef SIZE
#define SIZE 20
#endif
enum { CUT_OFF = 12 };

// A leaf has no left child.
typedef struct Tree {
  struct Tree *left;
  union {
    struct Tree *right;
    u32 key;
  };
} Tree;

static void grow(Tree *tree, int depth, u32 i) {
  if (depth == 0) {
    *tree = (Tree){.key = noise(i)};
    return;
  }
  *tree = (Tree){.left = tree + 1, .right = tree + (1ul << depth)};
  BOTH(depth, grow(tree->left, depth - 1, 2 * i), grow(tree->right, depth - 1, 2 * i + 1));
}

static void exchange(Tree *a, Tree *b, int descends) {
  for (; a->left; a = a->right, b = b->right) exchange(a->left, b->left, descends);
  u32 low = a->key < b->key ? a->key : b->key, high = a->key < b->key ? b->key : a->key;
  a->key = descends ? high : low;
  b->key = descends ? low : high;
}

static void spread_exchange(int depth, Tree *a, Tree *b, int descends) {
  if (depth <= CUT_OFF) {
    exchange(a, b, descends);
    return;
  }
  BOTH(depth, spread_exchange(depth - 1, a->left, b->left, descends),
       spread_exchange(depth - 1, a->right, b->right, descends));
}

static void merge(Tree *tree, int descends) {
  for (; tree->left; tree = tree->right) {
    exchange(tree->left, tree->right, descends);
    merge(tree->left, descends);
  }
}

static void spread_merge(int depth, Tree *tree, int descends) {
  if (depth <= CUT_OFF) {
    merge(tree, descends);
    return;
  }
  spread_exchange(depth - 1, tree->left, tree->right, descends);
  BOTH(depth, spread_merge(depth - 1, tree->left, descends), spread_merge(depth - 1, tree->right, descends));
}

static void sort(int depth, Tree *tree, int descends) {
  if (depth == 0) return;
  BOTH(depth, sort(depth - 1, tree->left, 0), sort(depth - 1, tree->right, 1));
  spread_merge(depth, tree, descends);
}

static u32 digest(const Tree *tree) { return tree->left ? noise(digest(tree->left)) + digest(tree->right) : tree->key; }

int main(void) {
  Tree *tree = allocate(sizeof(Tree) << (SIZE + 1));
#pragma omp parallel
#pragma omp single
  {
    grow(tree, SIZE, 0);
    sort(SIZE, tree, 0);
  }
  printf("%u\n", digest(tree));
}
