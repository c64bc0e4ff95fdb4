// The one queue through which all of a CUDA device's work goes.
#ifndef SAREK_RUNTIME_CUDA_STREAM_H
#define SAREK_RUNTIME_CUDA_STREAM_H

#include "Runtime/CUDA/Driver.h"

#include <functional>
#include <memory>

namespace sarek::runtime::cuda {

/// The driver, with a context current for as long as this lives. The caller's own then comes back.
class InContext {
public:
  InContext(const Driver &driver, ContextHandle context) : driver(driver) {
    ContextHandle current = nullptr;
    driver.ctxGetCurrent(&current);
    pushed = current != context && driver.ctxPushCurrent(context) == Status::Success;
  }
  InContext(const InContext &) = delete;
  InContext &operator=(const InContext &) = delete;
  ~InContext() {
    if (ContextHandle popped = nullptr; pushed)
      driver.ctxPopCurrent(&popped);
  }

  const Driver *operator->() const { return &driver; }

private:
  const Driver &driver;
  bool pushed;
};

/// The legacy default stream of the device's primary context. PyTorch and CuPy use that one unless
/// told otherwise, so their work and ours is usually in order at no cost.
class Stream {
public:
  static Result<std::unique_ptr<Stream>> open(const Driver &driver, DeviceHandle device);

  Stream(const Stream &) = delete;
  Stream &operator=(const Stream &) = delete;
  ~Stream();

  InContext driver() const { return {functions, context}; }
  Result<> check(Status status, const char *action) const {
    return functions.check(status, action);
  }

  /// The handle, for a call that adds work.
  StreamHandle enqueue() {
    idle = false;
    return legacyStream();
  }
  /// Whether our own work is known to be done.
  bool isIdle() const { return idle; }
  /// Waits for all work, and costs nothing if there is none.
  Result<> finish();
  /// As Device::time, between two events.
  Result<double> time(const std::function<Result<>()> &work);

  // These order later work after earlier work, without waiting.

  Result<> follow(StreamHandle other);
  Result<> precede(StreamHandle other);
  void followAllStreams();

  /// Moves the one mark to the end of the work so far.
  bool mark();
  bool hasPassedMark() const;

private:
  Stream(const Driver &driver, DeviceHandle device, ContextHandle context)
      : functions(driver), device(device), context(context) {}

  Result<> order(StreamHandle first, StreamHandle second);

  const Driver &functions;
  DeviceHandle device;
  ContextHandle context;
  EventHandle orderEvent = nullptr, markEvent = nullptr;
  /// Made when they are first needed.
  EventHandle startEvent = nullptr, endEvent = nullptr;
  bool idle = true;
};

} // namespace sarek::runtime::cuda

#endif // SAREK_RUNTIME_CUDA_STREAM_H
