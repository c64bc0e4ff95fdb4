#include "Runtime/CUDA/Stream.h"

namespace sarek::runtime::cuda {

Result<std::unique_ptr<Stream>> Stream::open(const Driver &driver, DeviceHandle device) {
  ContextHandle context = nullptr;
  if (Status status = driver.primaryCtxRetain(&context, device); status != Status::Success)
    return driver.describe(status, "create a context");

  std::unique_ptr<Stream> stream(new Stream(driver, device, context));
  for (EventHandle *event : {&stream->orderEvent, &stream->markEvent})
    if (Status status = stream->driver()->eventCreate(event, EventFlags::DisableTiming);
        status != Status::Success)
      return driver.describe(status, "create an event");
  return stream;
}

Stream::~Stream() {
  for (EventHandle event : {orderEvent, markEvent, startEvent, endEvent})
    if (event)
      driver()->eventDestroy(event);
  functions.primaryCtxRelease(device);
}

Result<> Stream::finish() {
  if (idle)
    return {};
  Status status = driver()->streamSynchronize(legacyStream());
  // A fault in a kernel stays with the context, and each later wait has to report it.
  idle = status == Status::Success;
  return check(status, "finish the GPU's work");
}

Result<double> Stream::time(const std::function<Result<>()> &work) {
  InContext cuda = driver();
  const char *action = "time a kernel";
  auto record = [&](EventHandle &event) {
    Status status = event ? Status::Success : cuda->eventCreate(&event, EventFlags::Default);
    return check(status == Status::Success ? cuda->eventRecord(event, enqueue()) : status, action);
  };
  float milliseconds = 0;
  Result<> done = record(startEvent);
  if (done)
    done = work();
  if (done)
    done = record(endEvent);
  if (done)
    done = finish();
  if (done)
    done = check(cuda->eventElapsedTime(&milliseconds, startEvent, endEvent), action);
  if (!done)
    return done.error();
  return double{milliseconds};
}

// A wait is for what the event held when it was asked for, so one event serves for all of them.
Result<> Stream::order(StreamHandle first, StreamHandle second) {
  InContext cuda = driver();
  Status status = cuda->eventRecord(orderEvent, first);
  if (status == Status::Success)
    status = cuda->streamWaitEvent(second, orderEvent, 0);
  return check(status, "order two streams");
}

Result<> Stream::follow(StreamHandle other) { return order(other, enqueue()); }

Result<> Stream::precede(StreamHandle other) { return order(legacyStream(), other); }

void Stream::followAllStreams() {
  InContext cuda = driver();
  if (!cuda->ctxRecordEvent || cuda->ctxRecordEvent(context, orderEvent) != Status::Success ||
      cuda->streamWaitEvent(enqueue(), orderEvent, 0) != Status::Success)
    cuda->ctxSynchronize();
}

bool Stream::mark() { return driver()->eventRecord(markEvent, legacyStream()) == Status::Success; }

// After a fault nothing more runs, which is as good as having passed.
bool Stream::hasPassedMark() const { return driver()->eventQuery(markEvent) != Status::NotReady; }

} // namespace sarek::runtime::cuda
