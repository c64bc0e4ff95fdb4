#include "Runtime/CUDA/CudaDevice.h"

#include "Runtime/CUDA/CudaKernel.h"
#include "Runtime/CUDA/Loans.h"
#include "Runtime/Memory/ByteSize.h"

#include <algorithm>
#include <atomic>
#include <cstring>

namespace sarek::runtime {

using namespace cuda;

namespace {

/// Host memory that the GPU writes.
struct Mailbox {
  SarekFailure failure;
  /// Small reads pass through here, which is quicker than the driver's path for pageable memory.
  alignas(bufferAlignment) char staging[2 * KiB];
};

class CudaDevice final : public Device {
public:
  CudaDevice(DeviceInfo info, std::unique_ptr<Stream> stream)
      : Device(std::move(info)), stream(std::move(stream)), memory(*this->stream),
        loans(*this->stream) {}

  Result<> createErrorWord() {
    Result<SarekBuffer *> onHost = allocate(sizeof(Mailbox), SarekHostVisible);
    if (!onHost)
      return onHost.error();
    mailboxBuffer = Buffer(*onHost);
    mailbox = static_cast<Mailbox *>(sarekAddress(*onHost));

    Result<SarekBuffer *> onDevice = allocate(sizeof(SarekErrorWord), 0);
    if (!onDevice)
      return onDevice.error();
    errorWord = Buffer(*onDevice);
    return clearErrorWord();
  }

  Result<SarekBuffer *> allocate(uint64_t bytes, uint32_t flags) override {
    Result<SarekBuffer *> buffer = memory.allocate(bytes, flags);
    if (buffer && !*buffer)
      return outOfMemory(bytes);
    return buffer;
  }

  Result<> read(void *host, const void *device, uint64_t bytes) override {
    if (bytes == 0 || memory.isHostVisible(device))
      return finishThenCopy(host, device, bytes);

    bool staged = bytes <= sizeof(Mailbox::staging);
    Status status = stream->driver()->memcpyDtoHAsync(staged ? mailbox->staging : host, device,
                                                      bytes, stream->enqueue());
    if (status != Status::Success)
      return stream->check(status, "copy from the GPU");
    return staged ? finishThenCopy(host, mailbox->staging, bytes) : finish();
  }

  Result<> write(void *device, const void *host, uint64_t bytes) override {
    if (bytes == 0)
      return {};
    if (memory.isHostVisible(device))
      return finishThenCopy(device, host, bytes);
    auto send = [&](const void *from) {
      Status status = stream->driver()->memcpyHtoDAsync(device, from, bytes, stream->enqueue());
      return stream->check(status, "copy to the GPU");
    };
    // The driver may read the source as late as the GPU gets to the copy.
    if (stream->isIdle())
      outboxUsed = 0;
    if (bytes <= outbox.size() - outboxUsed)
      return send(std::memcpy(&outbox[std::exchange(outboxUsed, outboxUsed + bytes)], host, bytes));
    Result<> sent = send(host);
    return sent ? finish() : sent;
  }

  Result<> copy(void *to, const void *from, uint64_t bytes) override {
    if (bytes == 0)
      return {};
    return stream->check(stream->driver()->memcpyDtoDAsync(to, from, bytes, stream->enqueue()),
                         "copy on the GPU");
  }

  Result<std::unique_ptr<LoadedKernel>> load(const KernelCode &code) override {
    const auto *ptx = std::get_if<PtxKernel>(&code);
    if (!ptx)
      return Error{"the kernel was not compiled for CUDA"};
    return loadKernel(*ptx, *stream, memory, sarekAddress(errorWord.get()));
  }

  Result<> finish() override { return stream->finish(); }

  Result<double> time(const std::function<Result<>()> &enqueue) override {
    return stream->time(enqueue);
  }

  bool hasFailedCheck() const override {
    return std::atomic_ref(mailbox->failure.sitePlusOne).load(std::memory_order_relaxed) != 0;
  }

  Result<SarekFailure> takeFailedCheck() override {
    SarekFailure failure = mailbox->failure;
    if (Result<> cleared = clearErrorWord(); !cleared)
      return cleared.error();
    return failure;
  }

  uint64_t reservedBytes() const override { return memory.reservedBytes(); }

protected:
  Result<> orderStreams(Order order, void *other) override {
    auto *handle = static_cast<StreamHandle>(other);
    return order == Order::AfterStream ? stream->follow(handle) : stream->precede(handle);
  }

  void reclaim(std::span<SarekBuffer *const> buffers, std::vector<Release> &due) override {
    // Another library drops a buffer as soon as it has queued its last read, on whichever stream.
    if (std::ranges::any_of(buffers, [](SarekBuffer *buffer) { return buffer->isExported.load(); }))
      stream->followAllStreams();
    for (SarekBuffer *buffer : buffers) {
      if (buffer->release.function)
        loans.add(buffer->release, buffer->bytes);
      destroy(buffer);
    }
    loans.collect(due);
  }

private:
  Result<> finishThenCopy(void *to, const void *from, uint64_t bytes) {
    Result<> finished = finish();
    if (finished && bytes > 0)
      std::memcpy(to, from, bytes);
    return finished;
  }

  Result<> clearErrorWord() {
    mailbox->failure = {};
    SarekErrorWord clear = {0, &mailbox->failure};
    Result<> written = write(sarekAddress(errorWord.get()), &clear, sizeof(clear));
    return written ? finish() : written;
  }

  std::unique_ptr<Stream> stream;
  CudaMemory memory;
  Loans loans;
  Buffer errorWord;
  Buffer mailboxBuffer;
  Mailbox *mailbox = nullptr;
  /// Keeps what small writes send until the stream is idle, so that they need not wait.
  std::array<char, 64 * KiB> outbox;
  uint64_t outboxUsed = 0;
};

struct Gpu {
  DeviceHandle handle = 0;
  DeviceInfo info;
};

} // namespace

static Result<unsigned> countGpus(const Driver &driver) {
  int count = 0;
  if (Status status = driver.deviceGetCount(&count); status != Status::Success)
    return driver.describe(status, "count the GPUs");
  return static_cast<unsigned>(count);
}

static Result<Gpu> findGpu(const Driver &driver, unsigned ordinal) {
  DeviceHandle gpu = 0;
  char name[256] = "";
  int major = 0, minor = 0, processors = 0;
  size_t bytes = 0;
  for (Status status : {
           driver.deviceGet(&gpu, static_cast<int>(ordinal)),
           driver.deviceGetName(name, sizeof(name) - 1, gpu),
           driver.deviceGetAttribute(&major, DeviceAttribute::ComputeCapabilityMajor, gpu),
           driver.deviceGetAttribute(&minor, DeviceAttribute::ComputeCapabilityMinor, gpu),
           driver.deviceGetAttribute(&processors, DeviceAttribute::MultiprocessorCount, gpu),
           driver.deviceTotalMem(&bytes, gpu),
       })
    if (status != Status::Success)
      return driver.describe(status, "query the GPU");

  unsigned capability = major * 10 + minor;
  if (capability < 75)
    return Error{std::string(name) + " has compute capability " + std::to_string(major) + "." +
                 std::to_string(minor) + ", and Sarek needs 7.5 or later; try the device 'vulkan'"};
  return Gpu{gpu,
             {.kind = DeviceKind::Cuda,
              .name = "cuda:" + std::to_string(ordinal),
              .description = std::string(name) + ", sm_" + std::to_string(capability) + ", " +
                             std::to_string(processors) + " multiprocessors, " + formatBytes(bytes),
              .computeCapability = capability,
              .processorCount = static_cast<unsigned>(processors),
              .memoryBytes = bytes}};
}

std::vector<DeviceInfo> listCudaDevices() {
  std::vector<DeviceInfo> devices;
  Result<const Driver *> driver = Driver::get();
  Result<unsigned> count = driver ? countGpus(**driver) : driver.error();
  for (unsigned ordinal = 0; count && ordinal < *count; ++ordinal)
    if (Result<Gpu> gpu = findGpu(**driver, ordinal))
      devices.push_back(gpu->info);
  return devices;
}

Result<std::unique_ptr<Device>> openCudaDevice(unsigned ordinal) {
  Result<const Driver *> driver = Driver::get();
  Result<unsigned> count = driver ? countGpus(**driver) : driver.error();
  if (!count)
    return count.error();
  if (ordinal >= *count)
    return Error{"the NVIDIA driver finds " + std::to_string(*count) +
                 (*count == 1 ? " GPU" : " GPUs") + ", and numbers start at 0"};
  Result<Gpu> gpu = findGpu(**driver, ordinal);
  if (!gpu)
    return gpu.error();
  Result<std::unique_ptr<Stream>> stream = Stream::open(**driver, gpu->handle);
  if (!stream)
    return stream.error();

  auto device = std::make_unique<CudaDevice>(gpu->info, std::move(*stream));
  if (Result<> created = device->createErrorWord(); !created)
    return created.error();
  return {std::move(device)};
}

} // namespace sarek::runtime
