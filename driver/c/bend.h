// What every library that Bend builds has in common.
#ifndef BEND_LIBRARY_H
#define BEND_LIBRARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum {
  // Nothing ran. The message names the parameter.
  BEND_BAD_ARGUMENT = 1,
  // The def stopped itself. The message has the place.
  BEND_FAIL_STOP,
  // `should_stop` said so.
  BEND_INTERRUPTED,
  // The system refused something.
  BEND_SYSTEM_ERROR,
} bend_error_kind;

// Each function gives NULL, or else one of these, which the caller passes to `free`.
typedef struct {
  bend_error_kind kind;
  const char *message;
} bend_error;

// Zeros are the defaults.
typedef struct {
  // For each call. By default, one for each CPU.
  size_t threads;
  // The most bytes that a call may allocate.
  uint64_t max_memory;
  // Asked about every 50 ms of a call, on the thread that made it.
  bool (*should_stop)(void *context);
  void *context;
} bend_options;

// UTF-8. In a result, a zero follows it.
typedef struct {
  const char *bytes;
  size_t length;
} bend_string;

// A tensor is a struct of `cells`, `shape`, `strides` and `owner`. The strides count cells, and if all are zero they
// stand for C order with no gaps. `owner` is null in a result that is the caller's own array, and unused in an
// argument.

#endif
