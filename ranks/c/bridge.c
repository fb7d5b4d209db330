// The part of MPI that Bend uses, behind an interface that is the same for every MPI.
//
// `bend enable-mpi` compiles this with the user's `mpicc`. No two calls are made at once, and an error of MPI's ends
// the job, as it does by default. Lengths are in words of eight bytes.

#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <fcntl.h>
#include <mpi.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <unistd.h>

// A request is an integer in some MPIs and a pointer in others.
typedef union {
  MPI_Request request;
  uint64_t word;
} Request;

_Static_assert(sizeof(Request) == sizeof(uint64_t), "a request fits a word");

typedef struct {
  int rank, size;
  // The ranks on this machine.
  int local_size;
  // The CPUs that this rank may run on, and what they come to when each is divided among the ranks that may.
  int cpus;
  double share;
} Place;

static MPI_Datatype word_type;

static void share_cpus(Place *place) {
  MPI_Comm machine;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  MPI_Comm_size(machine, &place->local_size);
  cpu_set_t own;
  CPU_ZERO(&own);
  sched_getaffinity(0, sizeof own, &own);
  int users[CPU_SETSIZE];
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) users[cpu] = CPU_ISSET(cpu, &own) != 0;
  MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
  MPI_Comm_free(&machine);
  place->cpus = CPU_COUNT(&own);
  place->share = 0;
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (CPU_ISSET(cpu, &own)) place->share += 1.0 / users[cpu];
  }
}

// Gives 0 if this MPI lets only one thread call it.
int bend_mpi_start(Place *place) {
  int threading;
  MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &threading);
  MPI_Comm_rank(MPI_COMM_WORLD, &place->rank);
  MPI_Comm_size(MPI_COMM_WORLD, &place->size);
  MPI_Type_contiguous(sizeof(uint64_t), MPI_BYTE, &word_type);
  MPI_Type_commit(&word_type);
  share_cpus(place);
  return threading >= MPI_THREAD_SERIALIZED;
}

int bend_mpi_is_same_everywhere(uint64_t word) {
  uint64_t bits[2] = {word, ~word};
  MPI_Allreduce(MPI_IN_PLACE, bits, 2, MPI_UINT64_T, MPI_BOR, MPI_COMM_WORLD);
  return (bits[0] & bits[1]) == 0;
}

// It is done only once the receiver has started to take it.
uint64_t bend_mpi_send(const void *words, int length, int to, int tag) {
  Request sending = {.word = 0};
  MPI_Issend(words, length, word_type, to, tag, MPI_COMM_WORLD, &sending.request);
  return sending.word;
}

// Gives the length of a message that has arrived, or else -1.
int bend_mpi_probe(int *from, int *tag) {
  int has_arrived, length;
  MPI_Status status;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_COMM_WORLD, &has_arrived, &status);
  if (!has_arrived) return -1;
  MPI_Get_count(&status, word_type, &length);
  *from = status.MPI_SOURCE;
  *tag = status.MPI_TAG;
  return length;
}

uint64_t bend_mpi_receive(void *words, int length, int from, int tag) {
  Request receiving = {.word = 0};
  MPI_Irecv(words, length, word_type, from, tag, MPI_COMM_WORLD, &receiving.request);
  return receiving.word;
}

uint64_t bend_mpi_barrier(void) {
  Request barrier = {.word = 0};
  MPI_Ibarrier(MPI_COMM_WORLD, &barrier.request);
  return barrier.word;
}

int bend_mpi_is_done(Request *pending) {
  int is_done;
  MPI_Test(&pending->request, &is_done, MPI_STATUS_IGNORE);
  return is_done;
}

void bend_mpi_end(void) {
  MPI_Type_free(&word_type);
  MPI_Finalize();
}

// The caller has said why, so MPI's own line would only be a second message.
void bend_mpi_abort(int status) {
  dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
  MPI_Abort(MPI_COMM_WORLD, status);
  _exit(status);
}
