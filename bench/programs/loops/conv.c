// The job of conv.bend.
#include "units.h"
#ifndef SIZE
#define SIZE 96
#endif
enum { F = SIZE, CH = 64, R = 302, C = 402 };

int main(void) {
  const float *image = units(CH * R * C, 0);
  float *filters = units(F * CH * 9, 11), *out = allocate(4 * F * (R - 2) * (C - 2));
  for (int at = 0; at < F * CH * 9; at++) filters[at] -= 0.5f;
#pragma omp parallel for
  for (size_t i = 0; i < R - 2; i++)
    for (size_t f = 0; f < F; f++) {
      float *row = out + (f * (R - 2) + i) * (C - 2);
      for (size_t c = 0; c < CH; c++) {
        const float *w = filters + (f * CH + c) * 9, *in = image + (c * R + i) * C;
#pragma omp simd
        for (size_t j = 0; j < C - 2; j++) {
          float total = row[j];
          for (size_t tap = 0; tap < 9; tap++) total = fmaf(w[tap], in[tap / 3 * C + tap % 3 + j], total);
          row[j] = total;
        }
      }
      for (size_t j = 0; j < C - 2; j++) row[j] = row[j] > 0 ? row[j] : 0;
    }
  printf("%u\n", digest(out, F * (R - 2) * (C - 2)));
}
