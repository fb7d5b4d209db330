// The job of tree_sum.bend. Each node comes from malloc, and is freed as it is summed.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#ifndef SIZE
#define SIZE 22
#endif
enum { CUT_OFF = 16 };
typedef uint32_t u32;

// A tip has no children.
typedef struct Bin {
  struct Bin *left, *right;
  u32 value;
} Bin;

static Bin *node(Bin *left, Bin *right, u32 value) {
  Bin *made = malloc(sizeof(Bin));
  *made = (Bin){left, right, value};
  return made;
}

static Bin *build(int depth, u32 index) {
  if (depth == 0) return node(NULL, NULL, index);
  Bin *left, *right;
  if (depth > CUT_OFF) {
#pragma omp task shared(left)
    left = build(depth - 1, index * 2);
    right = build(depth - 1, index * 2 + 1);
#pragma omp taskwait
  } else {
    left = build(depth - 1, index * 2);
    right = build(depth - 1, index * 2 + 1);
  }
  return node(left, right, 0);
}

static u32 total(Bin *tree) {
  Bin fields = *tree;
  free(tree);
  return fields.left ? total(fields.left) + total(fields.right) : fields.value;
}

static u32 spread_total(int depth, Bin *tree) {
  if (depth <= CUT_OFF) return total(tree);
  u32 left, right;
#pragma omp task shared(left)
  left = spread_total(depth - 1, tree->left);
  right = spread_total(depth - 1, tree->right);
#pragma omp taskwait
  free(tree);
  return left + right;
}

int main(void) {
  u32 sum;
#pragma omp parallel
#pragma omp single
  sum = spread_total(SIZE, build(SIZE, 0));
  printf("%u\n", sum & 0xFFFFFF);
}
