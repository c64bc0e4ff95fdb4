#include "Runtime/CUDA/Stream.h"

namespace sarek::runtime::cuda {

Result<std::unique_ptr<Stream>> Stream::open(const Driver &driver, DeviceHandle device) {
  ContextHandle context = nullptr;
  if (Status status = driver.primaryCtxRetain(&context, device); status != Status::Success)
    return driver.describe(status, "create a context");

  std::unique_ptr<Stream> stream(new Stream(driver, device, context));
  Status status = stream->driver().streamCreate(&stream->handle, StreamFlags::NonBlocking);
  if (status != Status::Success)
    return driver.describe(status, "create a stream");
  return stream;
}

Stream::~Stream() {
  if (handle)
    driver().streamDestroy(handle);
  functions.primaryCtxRelease(device);
}

Result<> Stream::finish() {
  if (idle)
    return {};
  Status status = driver().streamSynchronize(handle);
  // A fault in a kernel stays with the context, and each later wait has to report it.
  idle = status == Status::Success;
  return check(status, "finish the GPU's work");
}

} // namespace sarek::runtime::cuda
