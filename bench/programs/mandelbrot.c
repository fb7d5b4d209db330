// The job of mandelbrot.bend, with the rows dealt out to the threads as they come free.
#include "twin.h"
#ifndef SIZE
#define SIZE 11
#endif
enum { SIDE = 1 << SIZE, PIXELS = SIDE * SIDE };

static u8 escape(double cx, double cy) {
  int count = 0;
  for (double x = 0, y = 0; count < 255 && x * x + y * y <= 4; count++) {
    double next = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next;
  }
  return count;
}

int main(void) {
  u8 *image = allocate(PIXELS);
#pragma omp parallel for schedule(dynamic)
  for (int row = 0; row < SIDE; row++)
    for (int column = 0; column < SIDE; column++)
      image[row * SIDE + column] = escape(-2 + 3.0 * column / SIDE, -1.5 + 3.0 * row / SIDE);
  u32 sum = 0;
  for (u32 i = 0; i < PIXELS; i++) sum += image[i] * (2 * i + 1);
  printf("%u\n", sum);
}
