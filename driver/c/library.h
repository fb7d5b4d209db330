// The start of a library's source. It loads the run time that it carries, which `capi/src/lib.rs` is the other side of.

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

// Once it has been built, the run time takes the place of the mark, and the bundles follow that.
static const unsigned char payload[PAYLOAD_BYTES] = PAYLOAD_MARK;

static struct {
  bend_error *(*load)(const unsigned char *bundles, size_t bytes, const void **units);
  bend_error *(*open)(const void *units, const bend_options *options, void **module);
  void (*close)(void *module);
  bend_error *(*call)(void *module, size_t def, const void *const *arguments, void *result);
  void (*free_result)(const void *units, size_t def, void *result);
  const void *units;
} run_time;

static pthread_mutex_t loading = PTHREAD_MUTEX_INITIALIZER;

static bend_error *cannot_load(const char *reason) {
  static const char start[] = "cannot load Bend's run time: ";
  const size_t bytes = sizeof start + strlen(reason);
  bend_error *error = malloc(sizeof *error + bytes);
  if (!error) abort();
  (void)snprintf((char *)(error + 1), bytes, "%s%s", start, reason);
  *error = (bend_error){BEND_SYSTEM_ERROR, (char *)(error + 1)};
  return error;
}

// The loader knows a library by its path, so the descriptor stays open.
static bend_error *link_run_time(void) {
  const int file = memfd_create("bend", MFD_CLOEXEC);
  if (file < 0) return cannot_load(strerror(errno));
  ssize_t written = 0;
  for (size_t done = 0; done < RUN_TIME_BYTES && written >= 0; done += written) {
    written = write(file, payload + done, RUN_TIME_BYTES - done);
  }
  char path[32];
  (void)snprintf(path, sizeof path, "/proc/self/fd/%d", file);
  void *library = written < 0 ? NULL : dlopen(path, RTLD_NOW | RTLD_LOCAL);
  if (!library) {
    bend_error *error = cannot_load(written < 0 ? strerror(errno) : dlerror());
    close(file);
    return error;
  }
  *(void **)&run_time.load = dlsym(library, "bend_load");
  *(void **)&run_time.open = dlsym(library, "bend_open");
  *(void **)&run_time.close = dlsym(library, "bend_close");
  *(void **)&run_time.call = dlsym(library, "bend_call");
  *(void **)&run_time.free_result = dlsym(library, "bend_free_result");
  return NULL;
}

static bend_error *open_module(const bend_options *options, void **module) {
  *module = NULL;
  pthread_mutex_lock(&loading);
  bend_error *error = run_time.load ? NULL : link_run_time();
  if (!error && !run_time.units) {
    error = run_time.load(payload + RUN_TIME_BYTES, sizeof payload - RUN_TIME_BYTES, &run_time.units);
  }
  pthread_mutex_unlock(&loading);
  return error ? error : run_time.open(run_time.units, options, module);
}
