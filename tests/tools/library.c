// Calls the library of `python/tests/defs.bend`. It is both C and C++.
#include <assert.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

#include "defs.h"

static defs_module *module;

static void fails(bend_error *error, bend_error_kind kind, const char *words) {
  assert(error && error->kind == kind && strstr(error->message, words));
  free(error);
}

static bool on_third_asking(void *count) { return ++*(int *)count == 3; }

static void data_crosses(void) {
  const defs_Point corners[] = {{0.1, 2, true}, {-3, 0.25F, false}};
  defs_Shape shapes[3] = {{defs_Shape_Dot, {{0}}}, {defs_Shape_Circle, {{-300}}}, {defs_Shape_Polygon, {{0}}}};
  shapes[2].as.Polygon.name = (bend_string){"ab", 1};
  shapes[2].as.Polygon.corners = (defs_list_Point){corners, 2};
  const defs_list_Shape list = {shapes, 3};
  defs_tuple_list_Shape_maybe_i64_bool result;
  assert(!defs_describe(module, list, (defs_maybe_i64){false, 0}, false, &result));
  assert(result._0.length == 3 && result._1.is_some && result._1.value == -7 && result._2);
  const defs_Shape *grown = result._0.items;
  assert(grown[0].tag == defs_Shape_Circle && grown[0].as.Circle.radius == -1);
  assert(strcmp(grown[1].as.Polygon.name.bytes, "r=-300") == 0 && grown[2].as.Polygon.name.length == 7);
  const defs_Point last = grown[2].as.Polygon.corners.items[1];
  assert(last.x == 0.1 && last.y == 2 && last.from);
  defs_describe_free(&result);
  defs_describe_free(&result);
  shapes[0].tag = 3;
  fails(defs_describe(module, list, (defs_maybe_i64){true, 1}, false, NULL), BEND_BAD_ARGUMENT, "`shapes` has the tag");
}

static void trees_cross(void) {
  const defs_Tree one = {defs_Tree_Leaf, {{1}}}, two = {defs_Tree_Leaf, {{2}}}, *others[] = {&one, &two}, *turned;
  defs_Tree root = {defs_Tree_Branch, {{0}}};
  root.as.Branch.left = &one;
  fails(defs_mirror(module, &root, NULL), BEND_BAD_ARGUMENT, "`tree` has a null pointer for a `Tree`");
  root.as.Branch.right = &root;
  fails(defs_mirror(module, &root, NULL), BEND_BAD_ARGUMENT, "`tree` has a part that holds itself");
  root.as.Branch.right = &two;
  root.as.Branch.others = (defs_list_Tree){others, 2};
  assert(!defs_mirror(module, &root, &turned));
  assert(turned->as.Branch.left->as.Leaf.weight == -2 && turned->as.Branch.others.items[1]->as.Leaf.weight == 2);
  defs_mirror_free(&turned);
  assert(!turned);
}

static void records_lie_as_structs(void) {
  defs_Body bodies[] = {{1, {0.5, 9}, 1}, {0, {0, 0}, 7}, {3, {2, 8}, 1}};
  const defs_Body_1d ends = {bodies, {2}, {2}, NULL};
  defs_tuple_Body_1d_Speed_1d result;
  assert(!defs_drift(module, ends, &result));
  assert(bodies[0].place == 1.5 && bodies[1].place == 7 && bodies[2].place == 7 && result._1.cells[1].spin == 8);
  defs_drift_free(&result);
}

// A subnormal that is halfway between two, in cells that are read backwards and by columns.
static void floats_keep_their_bits(void) {
  float before[9] = {0, 0x2p-149F}, after[9] = {0};
  const bend_f32_2d old = {before + 8, {3, 3}, {-1, -3}, NULL}, next = {after, {3, 3}, {0, 0}, NULL};
  bend_f32_2d result;
  after[4] = 1;
  fesetround(FE_UPWARD);
  assert(!defs_step(module, old, next, &result));
  volatile float one = 1;
  assert(one + 0x1p-30F > 1 && after[4] == 0 && result.cells == after && result.strides[0] == 3 && !result.owner);
  fesetround(FE_TONEAREST);
  defs_step_free(&result);
}

int main(void) {
  int askings = 0;
  const bend_options options = {2, 0, on_third_asking, &askings};
  uint32_t places[] = {1, 7};
  uint64_t sum = 0;
  const bend_u32_1d first = {places, {1}, {0}, NULL}, both = {places, {2}, {0}, NULL};
  assert(!defs_open(&options, &module));
  fails(defs_gather(module, first, UINT64_MAX, 5, &sum), BEND_INTERRUPTED, "interrupted");
  fails(defs_gather(module, both, 0, 5, &sum), BEND_FAIL_STOP, "index 7 is outside an extent of 5, at defs.bend:");
  assert(!defs_gather(module, both, 0, 8, &sum) && sum == 8);
  data_crosses();
  trees_cross();
  records_lie_as_structs();
  floats_keep_their_bits();

  static int64_t cells[1000] = {5, 6};
  defs_tuple_i64_3d_i64_3d_i64_2d_i64_3d made;
  assert(!defs_origins(module, (bend_i64_3d){cells, {50, 10, 2}, {0, 0, 0}, NULL}, &made));
  defs_close(module);
  assert(made._0.cells[1] == 12 && made._1.cells != cells && made._2.cells[0] == 6 && made._3.cells[999] == 1);
  assert(made._2.shape[1] == 10 && made._0.strides[0] == 20 && cells[0] == 5);
  defs_origins_free(&made);
}
