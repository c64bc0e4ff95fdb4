/* A libcuda.so.1 whose GPUs are host memory and run no kernels. It puts off each copy for as long
 * as the driver's manual allows.
 *
 *   MOCK_VERSION=N      What cuDriverGetVersion gives.
 *   MOCK_GPUS=61,90     The compute capabilities of the GPUs.
 *   MOCK_MEMORY=N       The most that one allocation may have.
 *   MOCK_FORKS=1        cuInit forks, as the real one may in order to load the kernel's module.
 *   MOCK_cuNAME=N       That function fails with this status. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { Success = 0, OutOfMemory = 2, NoDevice = 100, IllegalAddress = 700 };

static long setting(const char *name, long otherwise) {
  const char *text = getenv(name);
  return text ? atol(text) : otherwise;
}

#define OUTCOME(function) ((int)setting("MOCK_" #function, Success))
#define IDLE(function)                                                                             \
  int function(void) { return OUTCOME(function); }
#define GIVES_HANDLE(function)                                                                     \
  int function(const void **handle) {                                                              \
    *handle = #function;                                                                           \
    return OUTCOME(function);                                                                      \
  }

/* clang-format off */
IDLE(cuDevicePrimaryCtxRelease_v2) IDLE(cuCtxPushCurrent_v2) IDLE(cuCtxPopCurrent_v2)
IDLE(cuCtxGetCurrent) IDLE(cuCtxSynchronize) IDLE(cuEventDestroy_v2) IDLE(cuEventRecord)
IDLE(cuEventQuery) IDLE(cuEventElapsedTime) IDLE(cuStreamWaitEvent) IDLE(cuModuleUnload)
IDLE(cuLaunchKernel) IDLE(cuMemsetD8Async)
GIVES_HANDLE(cuDevicePrimaryCtxRetain) GIVES_HANDLE(cuEventCreate)
GIVES_HANDLE(cuModuleLoadDataEx) GIVES_HANDLE(cuModuleGetFunction)

int cuInit(void) {
  /* clang-format on */
  if (getenv("MOCK_FORKS") && fork() == 0)
    _exit(0);
  wait(NULL);
  return OUTCOME(cuInit);
}

int cuDriverGetVersion(int *version) {
  *version = (int)setting("MOCK_VERSION", 12000);
  return Success;
}

int cuGetErrorName(int status, const char **name) {
  *name = status == OutOfMemory      ? "CUDA_ERROR_OUT_OF_MEMORY"
          : status == NoDevice       ? "CUDA_ERROR_NO_DEVICE"
          : status == IllegalAddress ? "CUDA_ERROR_ILLEGAL_ADDRESS"
                                     : NULL;
  return *name == NULL;
}

int cuGetErrorString(int status, const char **text) {
  *text = "a mock failure";
  return Success;
}

static int readCapabilities(int capabilities[2]) {
  const char *gpus = getenv("MOCK_GPUS");
  return sscanf(gpus ? gpus : "90", "%d,%d", &capabilities[0], &capabilities[1]);
}

int cuDeviceGetCount(int *count) {
  int capabilities[2];
  *count = readCapabilities(capabilities);
  return Success;
}

int cuDeviceGet(int *device, int ordinal) {
  *device = ordinal;
  return Success;
}

int cuDeviceGetName(char *name, int length, int device) {
  snprintf(name, length, "Mock %d", device);
  return Success;
}

int cuDeviceGetAttribute(int *value, int attribute, int device) {
  enum { Major = 75, Minor = 76 };
  int capabilities[2];
  readCapabilities(capabilities);
  *value = attribute == Major   ? capabilities[device] / 10
           : attribute == Minor ? capabilities[device] % 10
                                : 4;
  return Success;
}

int cuFuncGetAttribute(int *mostThreads) {
  *mostThreads = 1024;
  return Success;
}

int cuDeviceTotalMem_v2(size_t *bytes) {
  *bytes = setting("MOCK_MEMORY", 1 << 30);
  return Success;
}

int cuMemHostAlloc(void **address, size_t bytes) {
  return posix_memalign(address, 256, bytes) == 0 ? Success : OutOfMemory;
}

int cuMemAlloc_v2(void **address, size_t bytes) {
  if (bytes > (size_t)setting("MOCK_MEMORY", 1 << 30))
    return OutOfMemory;
  return OUTCOME(cuMemAlloc_v2) ? OUTCOME(cuMemAlloc_v2) : cuMemHostAlloc(address, bytes);
}

int cuMemFree_v2(void *address) {
  free(address);
  return Success;
}

int cuMemFreeHost(void *address) { return cuMemFree_v2(address); }

static struct Copy {
  void *to;
  const void *from;
  size_t bytes;
} copies[1 << 16];
static size_t copyCount;

int cuStreamSynchronize(void) {
  for (size_t i = 0; i < copyCount; ++i)
    memcpy(copies[i].to, copies[i].from, copies[i].bytes);
  copyCount = 0;
  return Success;
}

static int putOff(void *to, const void *from, size_t bytes) {
  if (copyCount == sizeof(copies) / sizeof(copies[0]))
    cuStreamSynchronize();
  copies[copyCount++] = (struct Copy){to, from, bytes};
  return Success;
}

#define COPIES(function)                                                                           \
  int function(void *to, const void *from, size_t bytes) { return putOff(to, from, bytes); }
COPIES(cuMemcpyHtoDAsync_v2)
COPIES(cuMemcpyDtoHAsync_v2)
COPIES(cuMemcpyDtoDAsync_v2)
