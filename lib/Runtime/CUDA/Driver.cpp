#include "Runtime/CUDA/Driver.h"

#include <dlfcn.h>

namespace sarek::runtime::cuda {

/// CUDA 12.0, the first to take the version of PTX that the compiler writes.
constexpr int oldestVersion = 12'000;

static Result<Driver> openDriver() {
  void *library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  if (!library)
    return Error{"there is no NVIDIA driver (" + std::string(dlerror()) + ")"};

  const char *missing = nullptr;
  auto bind = [&]<typename Function>(Function *&function, const char *name) {
    function = reinterpret_cast<Function *>(dlsym(library, name));
    if (!function)
      missing = name;
  };

  Driver driver = {};
  bind(driver.driverGetVersion, "cuDriverGetVersion");
  if (int version = 0;
      !missing && driver.driverGetVersion(&version) == Status::Success && version < oldestVersion)
    return Error{"the NVIDIA driver is too old: it has CUDA " + std::to_string(version / 1000) +
                 "." + std::to_string(version % 1000 / 10) +
                 ", and Sarek needs 12.0, which came with driver 525"};

  bind(driver.init, "cuInit");
  bind(driver.getErrorName, "cuGetErrorName");
  bind(driver.getErrorString, "cuGetErrorString");
  bind(driver.deviceGetCount, "cuDeviceGetCount");
  bind(driver.deviceGet, "cuDeviceGet");
  bind(driver.deviceGetName, "cuDeviceGetName");
  bind(driver.deviceGetAttribute, "cuDeviceGetAttribute");
  bind(driver.deviceTotalMem, "cuDeviceTotalMem_v2");
  bind(driver.primaryCtxRetain, "cuDevicePrimaryCtxRetain");
  bind(driver.primaryCtxRelease, "cuDevicePrimaryCtxRelease_v2");
  bind(driver.ctxGetCurrent, "cuCtxGetCurrent");
  bind(driver.ctxPushCurrent, "cuCtxPushCurrent_v2");
  bind(driver.ctxPopCurrent, "cuCtxPopCurrent_v2");
  bind(driver.ctxSynchronize, "cuCtxSynchronize");
  bind(driver.eventCreate, "cuEventCreate");
  bind(driver.eventDestroy, "cuEventDestroy_v2");
  bind(driver.eventRecord, "cuEventRecord");
  bind(driver.eventQuery, "cuEventQuery");
  bind(driver.eventElapsedTime, "cuEventElapsedTime");
  bind(driver.streamWaitEvent, "cuStreamWaitEvent");
  bind(driver.streamSynchronize, "cuStreamSynchronize");
  bind(driver.memAlloc, "cuMemAlloc_v2");
  bind(driver.memFree, "cuMemFree_v2");
  bind(driver.memHostAlloc, "cuMemHostAlloc");
  bind(driver.memFreeHost, "cuMemFreeHost");
  bind(driver.memsetD8Async, "cuMemsetD8Async");
  bind(driver.memcpyHtoDAsync, "cuMemcpyHtoDAsync_v2");
  bind(driver.memcpyDtoHAsync, "cuMemcpyDtoHAsync_v2");
  bind(driver.memcpyDtoDAsync, "cuMemcpyDtoDAsync_v2");
  bind(driver.moduleLoadDataEx, "cuModuleLoadDataEx");
  bind(driver.moduleUnload, "cuModuleUnload");
  bind(driver.moduleGetFunction, "cuModuleGetFunction");
  bind(driver.funcGetAttribute, "cuFuncGetAttribute");
  bind(driver.launchKernel, "cuLaunchKernel");
  if (missing)
    return Error{"the NVIDIA driver is too old: it has no " + std::string(missing)};
  bind(driver.ctxRecordEvent, "cuCtxRecordEvent");

  if (Status status = driver.init(0); status != Status::Success)
    return driver.describe(status, "start the NVIDIA driver");
  return driver;
}

Result<const Driver *> Driver::get() {
  static Result<Driver> driver = openDriver();
  if (!driver)
    return driver.error();
  return &*driver;
}

Error Driver::describe(Status status, const char *action) const {
  const char *name = nullptr, *text = nullptr;
  getErrorName(status, &name);
  getErrorString(status, &text);
  std::string cause = name && text ? std::string(text) + " (" + name + ")"
                                   : "CUDA error " + std::to_string(static_cast<int>(status));
  return {"cannot " + std::string(action) + ": " + cause,
          status == Status::OutOfMemory ? ErrorKind::Memory : ErrorKind::Device};
}

} // namespace sarek::runtime::cuda
