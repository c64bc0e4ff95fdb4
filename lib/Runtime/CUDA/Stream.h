// The one queue through which all of a CUDA device's work goes.
#ifndef SAREK_RUNTIME_CUDA_STREAM_H
#define SAREK_RUNTIME_CUDA_STREAM_H

#include "Runtime/CUDA/Driver.h"

#include <memory>

namespace sarek::runtime::cuda {

/// A stream in the device's primary context, which other CUDA libraries in the process share.
class Stream {
public:
  static Result<std::unique_ptr<Stream>> open(const Driver &driver, DeviceHandle device);

  Stream(const Stream &) = delete;
  Stream &operator=(const Stream &) = delete;
  ~Stream();

  /// The driver, with this device as the calling thread's current one.
  const Driver &driver() const {
    functions.ctxSetCurrent(context);
    return functions;
  }
  Result<> check(Status status, const char *action) const {
    return functions.check(status, action);
  }

  /// The handle, for a call that adds work.
  StreamHandle enqueue() {
    idle = false;
    return handle;
  }
  bool isIdle() const { return idle; }
  /// Waits for all work, and costs nothing if there is none.
  Result<> finish();

private:
  Stream(const Driver &driver, DeviceHandle device, ContextHandle context)
      : functions(driver), device(device), context(context) {}

  const Driver &functions;
  DeviceHandle device;
  ContextHandle context;
  StreamHandle handle = nullptr;
  bool idle = true;
};

} // namespace sarek::runtime::cuda

#endif // SAREK_RUNTIME_CUDA_STREAM_H
