// The job of records.bend.
#include "../twin.h"
#ifndef SIZE
#define SIZE 5000000
#endif
enum { N = SIZE, STEPS = 60 };
typedef struct {
  float x, y, z;
} Point;

int main(void) {
  Point *points = allocate(sizeof(Point) * N);
#pragma omp parallel for
  for (size_t i = 0; i < 3ul * N; i++) ((float *)points)[i] = (float)(noise(i) >> 22) / 1024;
  for (int step = 0; step < STEPS; step++) {
#pragma omp parallel for
    for (size_t i = 0; i < N; i++) {
      Point p = points[i];
      points[i] = (Point){p.x * 0.5f + p.y * 0.25f, p.y * 0.5f + p.z * 0.5f, p.z * 0.75f + p.x * 0.5f};
    }
  }
  u32 sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (size_t i = 0; i < N; i++)
    sum += (bits_of(points[i].x) + 3 * bits_of(points[i].y) + 5 * bits_of(points[i].z)) * (2 * (u32)i + 1);
  printf("%u\n", sum);
}
