// The part of the CUDA driver's interface that the runtime uses. It is declared here and opened at
// run time, so that one build works with or without CUDA.
#ifndef SAREK_RUNTIME_CUDA_DRIVER_H
#define SAREK_RUNTIME_CUDA_DRIVER_H

#include "Runtime/Result.h"

#include <cstddef>

namespace sarek::runtime::cuda {

enum class Status : int { Success = 0, OutOfMemory = 2, NotReady = 600 };

enum class DeviceAttribute : int {
  MultiprocessorCount = 16,
  ComputeCapabilityMajor = 75,
  ComputeCapabilityMinor = 76,
};
enum class FunctionAttribute : int { MaxThreadsPerBlock = 0 };
enum class JitOption : int { ErrorLogBuffer = 5, ErrorLogBufferBytes = 6 };
enum class EventFlags : unsigned { Default = 0, DisableTiming = 2 };
enum class HostAllocFlags : unsigned { DeviceMap = 2 };

using DeviceHandle = int;
using ContextHandle = struct OpaqueContext *;
using StreamHandle = struct OpaqueStream *;
using EventHandle = struct OpaqueEvent *;
using ModuleHandle = struct OpaqueModule *;
using FunctionHandle = struct OpaqueFunction *;

inline StreamHandle legacyStream() { return reinterpret_cast<StreamHandle>(1); }

/// The host and the devices share one address space, so a device address is a plain pointer here.
struct Driver {
  /// The initialised driver, or why there is none.
  static Result<const Driver *> get();

  /// On failure, "cannot ACTION: " and the driver's words.
  Result<> check(Status status, const char *action) const {
    return status == Status::Success ? Result<>() : describe(status, action);
  }
  Error describe(Status status, const char *action) const;

  Status (*init)(unsigned flags);
  Status (*driverGetVersion)(int *version);
  Status (*getErrorName)(Status status, const char **name);
  Status (*getErrorString)(Status status, const char **text);

  Status (*deviceGetCount)(int *count);
  Status (*deviceGet)(DeviceHandle *device, int ordinal);
  Status (*deviceGetName)(char *name, int length, DeviceHandle device);
  Status (*deviceGetAttribute)(int *value, DeviceAttribute attribute, DeviceHandle device);
  Status (*deviceTotalMem)(size_t *bytes, DeviceHandle device);

  Status (*primaryCtxRetain)(ContextHandle *context, DeviceHandle device);
  Status (*primaryCtxRelease)(DeviceHandle device);
  Status (*ctxGetCurrent)(ContextHandle *context);
  Status (*ctxPushCurrent)(ContextHandle context);
  Status (*ctxPopCurrent)(ContextHandle *context);
  Status (*ctxSynchronize)();
  /// Null in older drivers.
  Status (*ctxRecordEvent)(ContextHandle context, EventHandle event);

  Status (*streamWaitEvent)(StreamHandle stream, EventHandle event, unsigned flags);
  Status (*streamSynchronize)(StreamHandle stream);

  Status (*eventCreate)(EventHandle *event, EventFlags flags);
  Status (*eventDestroy)(EventHandle event);
  Status (*eventRecord)(EventHandle event, StreamHandle stream);
  Status (*eventQuery)(EventHandle event);
  Status (*eventElapsedTime)(float *milliseconds, EventHandle start, EventHandle end);

  Status (*memAlloc)(void **device, size_t bytes);
  Status (*memFree)(void *device);
  Status (*memHostAlloc)(void **host, size_t bytes, HostAllocFlags flags);
  Status (*memFreeHost)(void *host);
  Status (*memsetD8Async)(void *device, unsigned char value, size_t bytes, StreamHandle stream);
  Status (*memcpyHtoDAsync)(void *device, const void *host, size_t bytes, StreamHandle stream);
  Status (*memcpyDtoHAsync)(void *host, const void *device, size_t bytes, StreamHandle stream);
  Status (*memcpyDtoDAsync)(void *to, const void *from, size_t bytes, StreamHandle stream);

  Status (*moduleLoadDataEx)(ModuleHandle *module, const void *image, unsigned optionCount,
                             JitOption *options, void **values);
  Status (*moduleUnload)(ModuleHandle module);
  Status (*moduleGetFunction)(FunctionHandle *function, ModuleHandle module, const char *name);
  Status (*funcGetAttribute)(int *value, FunctionAttribute attribute, FunctionHandle function);
  Status (*launchKernel)(FunctionHandle function, unsigned gridX, unsigned gridY, unsigned gridZ,
                         unsigned blockX, unsigned blockY, unsigned blockZ, unsigned sharedBytes,
                         StreamHandle stream, void **parameters, void **extra);
};

} // namespace sarek::runtime::cuda

#endif // SAREK_RUNTIME_CUDA_DRIVER_H
