// Replies to the host: a CUDA status, a space, a text and a zero byte, on the socket that is our standard input.

#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <unistd.h>

enum Status {
  SUCCESS = 0,
  INVALID_VALUE = 1,
  OUT_OF_MEMORY = 2,
  INVALID_IMAGE = 200,
  NOT_FOUND = 500,
  ILLEGAL_ADDRESS = 700,
  LAUNCH_OUT_OF_RESOURCES = 701,
  LAUNCH_TIMEOUT = 702,
  HARDWARE_STACK_ERROR = 714,
  ILLEGAL_INSTRUCTION = 715,
  MISALIGNED_ADDRESS = 716,
  INVALID_ADDRESS_SPACE = 717,
  LAUNCH_FAILED = 719,
};

static void reply(Status status, const char *text) {
  char message[1024];
  snprintf(message, sizeof message, "%d %s", status, text);
  if (write(STDIN_FILENO, message, strlen(message) + 1) < 0) _exit(1);
}

// Ends the launch and, as a fault does on a GPU, the context. Of several faults, the first is reported.
[[noreturn]] __attribute__((format(printf, 2, 3))) static void fault(Status status, const char *format, ...) {
  static std::atomic<bool> reported;
  if (reported.exchange(true))
    for (;;) pause();
  char cause[512], text[640];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(cause, sizeof cause, format, arguments);
  va_end(arguments);
  snprintf(text, sizeof text, "%s (block %u, thread %u)", cause, blockIdx.x, threadIdx.x);
  reply(status, text);
  _exit(1);
}
