// The job of nbody.bend: two arrays of structs, with the bodies shared among the threads.
#include "twin.h"
#include <inttypes.h>
#include <math.h>
#ifndef SIZE
#define SIZE 11
#endif
enum { BODIES = 1 << SIZE, STEPS = 40 };

typedef struct {
  double x, y, z;
} Vector;

typedef struct {
  Vector place, velocity;
  double mass;
} Body;

static Vector add(Vector a, Vector b) { return (Vector){a.x + b.x, a.y + b.y, a.z + b.z}; }
static Vector subtract(Vector a, Vector b) { return (Vector){a.x - b.x, a.y - b.y, a.z - b.z}; }
static Vector scale(Vector a, double by) { return (Vector){a.x * by, a.y * by, a.z * by}; }
static double square(Vector a) { return a.x * a.x + a.y * a.y + a.z * a.z; }
static double unit(u32 i) { return (noise(i) >> 12) / 1048576.0; }

static void step(const Body *restrict old, Body *restrict new) {
#pragma omp parallel for
  for (size_t i = 0; i < BODIES; i++) {
    Vector force = {0}, here = old[i].place;
    for (size_t j = 0; j < BODIES; j++) {
      Vector apart = subtract(old[j].place, here);
      double softened = square(apart) + 0.01;
      force = add(force, scale(apart, old[j].mass / (softened * sqrt(softened))));
    }
    Vector velocity = add(old[i].velocity, scale(force, 0.0001));
    new[i] = (Body){add(here, scale(velocity, 0.0001)), velocity, old[i].mass};
  }
}

int main(void) {
  Body *now = allocate(BODIES * sizeof(Body)), *spare = allocate(BODIES * sizeof(Body));
  for (u32 i = 0; i < BODIES; i++)
    now[i] = (Body){{unit(4 * i), unit(4 * i + 1), unit(4 * i + 2)}, {0}, unit(4 * i + 3)};
  for (int done = 0; done < STEPS; done++) {
    step(now, spare);
    Body *old = now;
    now = spare;
    spare = old;
  }
  double energy = 0;
  for (size_t i = 0; i < BODIES; i++) energy += now[i].mass * square(now[i].velocity);
  uint64_t bits;
  memcpy(&bits, &energy, sizeof bits);
  printf("%" PRIu64 "\n", bits);
}
