// A stand-in for NVIDIA's driver of a display's card: it has a watchdog and no cooperative launch. It checks the calls
// that it gets, and runs no kernel, so its memory stays zero.

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { INVALID_VALUE = 1, INVALID_IMAGE = 200, INVALID_CONTEXT = 201 };
enum { MULTIPROCESSORS = 16, WATCHDOG = 17, MAJOR = 75 };

static _Thread_local void *context;
static char handle;

// It needs a current context.
#define CALL(name, parameters, ...)                                                                                    \
  int name parameters {                                                                                                \
    if (!context) return INVALID_CONTEXT;                                                                              \
    __VA_ARGS__;                                                                                                       \
    return 0;                                                                                                          \
  }

int cuInit(unsigned flags) { return flags ? INVALID_VALUE : 0; }
int cuDriverGetVersion(int *version) { return *version = 13000, 0; }
int cuDeviceGet(int *device, int ordinal) { return *device = ordinal, 0; }
int cuDeviceGetName(char *name, int size, int device) { return strncpy(name, "Display", size), 0; }
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  *value = attribute == MAJOR ? 9 : attribute == MULTIPROCESSORS || attribute == WATCHDOG;
  return 0;
}
int cuDevicePrimaryCtxRetain(void **retained, int device) { return *retained = &handle, 0; }
int cuCtxSetCurrent(void *current) { return context = current, 0; }

CALL(cuStreamCreateWithPriority, (void **stream, unsigned flags, int priority), *stream = &handle)
CALL(cuStreamSynchronize, (void *stream), (void)0)
CALL(cuDeviceGetDefaultMemPool, (void **pool, int device), *pool = &handle)
CALL(cuMemPoolSetAttribute, (void *pool, int attribute, void *value), (void)0)
CALL(cuMemAllocAsync, (void **address, size_t size, void *stream), *address = calloc(size, 1))
CALL(cuMemHostAlloc, (void **host, size_t size, unsigned flags), *host = malloc(size))
CALL(cuMemHostGetDevicePointer_v2, (void **address, void *host, unsigned flags), *address = host)
CALL(cuMemsetD32Async, (uint32_t *words, uint32_t word, size_t count, void *stream), while (count--) *words++ = word)
CALL(cuMemcpyDtoH_v2, (void *to, const void *from, size_t size), memcpy(to, from, size))

int cuModuleLoadDataEx(void **module, const char *image, unsigned count, void *options, void *values) {
  *module = &handle;
  return !context                      ? INVALID_CONTEXT
         : options || values           ? INVALID_VALUE
         : memcmp(image, "\177ELF", 4) ? INVALID_IMAGE
                                       : 0;
}
CALL(cuModuleGetFunction, (void **function, void *module, const char *name), *function = module)

int cuLaunchKernel(void *function, unsigned x, unsigned y, unsigned z, unsigned i, unsigned j, unsigned k,
                   unsigned shared_bytes, void *stream, void **arguments, void **extra) {
  return !context ? INVALID_CONTEXT : function && stream && x * y * z > 0 && i * j * k <= 1024 ? 0 : INVALID_VALUE;
}
