// The twin of `heat.bend`: slabs with a halo plane at each end, which is exchanged while the interior is stepped.

#include <mpi.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void step(const float *restrict old, float *restrict new, long side, long from, long to) {
  long plane = side * side;
  for (long i = from; i < to; i++) {
    for (long j = 1; j < side - 1; j++) {
      for (long at = i * plane + j * side + 1; at < i * plane + (j + 1) * side - 1; at++) {
        float near = old[at - plane] + old[at + plane] + old[at - side] + old[at + side];
        new[at] = 0.4f * old[at] + 0.1f * (near + old[at - 1] + old[at + 1]);
      }
    }
  }
}

int main(int count, char **arguments) {
  int rank, ranks;
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  long side = strtol(arguments[1], NULL, 10), steps = strtol(arguments[2], NULL, 10), plane = side * side;
  long first = side * rank / ranks, planes = side * (rank + 1) / ranks - first;
  int above = rank > 0 ? rank - 1 : MPI_PROC_NULL, below = rank + 1 < ranks ? rank + 1 : MPI_PROC_NULL;
  float *now = calloc((planes + 2) * plane, sizeof(float)), *next = calloc((planes + 2) * plane, sizeof(float));
  for (long at = 0; at < planes * plane; at++) {
    long i = first + at / plane, j = at / side % side, k = at % side;
    now[plane + at] = next[plane + at] = (float)((7 * i + 13 * j + 29 * k) % 97);
  }

  MPI_Barrier(MPI_COMM_WORLD);
  double start = MPI_Wtime();
  for (long time = 0; time < steps; time++) {
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(now, (int)plane, MPI_FLOAT, above, 0, MPI_COMM_WORLD, &requests[0]);
    MPI_Irecv(now + (planes + 1) * plane, (int)plane, MPI_FLOAT, below, 0, MPI_COMM_WORLD, &requests[1]);
    MPI_Isend(now + plane, (int)plane, MPI_FLOAT, above, 0, MPI_COMM_WORLD, &requests[2]);
    MPI_Isend(now + planes * plane, (int)plane, MPI_FLOAT, below, 0, MPI_COMM_WORLD, &requests[3]);
    step(now, next, side, 2, planes);
    MPI_Waitall(4, requests, statuses);
    if (above != MPI_PROC_NULL) step(now, next, side, 1, 2);
    if (below != MPI_PROC_NULL) step(now, next, side, planes, planes + 1);
    float *stepped = next;
    next = now;
    now = stepped;
  }
  double end = MPI_Wtime();

  uint32_t own = 0, digest = 0;
  for (long at = plane; at < (planes + 1) * plane; at++) {
    uint32_t bits;
    memcpy(&bits, &now[at], sizeof bits);
    own += bits;
  }
  MPI_Reduce(&own, &digest, 1, MPI_UINT32_T, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("%.0f %u\n", 1000 * (end - start), digest);
  free(now);
  free(next);
  MPI_Finalize();
}
