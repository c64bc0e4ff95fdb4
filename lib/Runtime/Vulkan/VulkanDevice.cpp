#include "Runtime/Vulkan/VulkanDevice.h"

#include "Runtime/Vulkan/LoopProbe.h"
#include "Runtime/Vulkan/VulkanKernel.h"

#include <atomic>
#include <cstring>

namespace sarek::runtime {

using namespace vulkan;

namespace {

class VulkanDevice final : public Device {
public:
  VulkanDevice(std::unique_ptr<Context> context, std::unique_ptr<Queue> queue)
      : Device(context->gpu.info), vk(std::move(context)), queue(std::move(queue)),
        memory(*vk, *this->queue) {}

  Result<> start() {
    Result<SarekBuffer *> onHost = allocate(sizeof(SarekFailure), SarekHostVisible);
    if (!onHost)
      return onHost.error();
    failureBuffer = Buffer(*onHost);
    Place place = memory.locate(sarekAddress(*onHost));
    failure = reinterpret_cast<SarekFailure *>(place.storage->mapped + place.offset);

    Result<SarekBuffer *> onDevice = allocate(sizeof(uint32_t), 0);
    if (!onDevice)
      return onDevice.error();
    errorWord = Buffer(*onDevice);
    if (Result<> cleared = clearErrorWord(); !cleared || info().vulkan.isHardware)
      return cleared;

    Result<uint32_t> loopLimit = probeLoopLimit(*this);
    if (!loopLimit)
      return loopLimit.error();
    properties.vulkan.loopIterationLimit = *loopLimit;
    return {};
  }

  Result<SarekBuffer *> allocate(uint64_t bytes, uint32_t flags) override {
    Result<SarekBuffer *> buffer = memory.allocate(bytes, flags);
    if (!buffer || *buffer)
      return buffer;
    Error error = outOfMemory(bytes);
    if (bytes > vk->gpu.maxAllocationBytes && bytes != UINT64_MAX)
      error.message += ", and a limit of " + formatBytes(vk->gpu.maxAllocationBytes) + " an array";
    return error;
  }

  Result<> read(void *host, const void *device, uint64_t bytes) override {
    Place place = memory.locate(device);
    if (!place.storage->mapped)
      return queue->read({static_cast<char *>(host), bytes}, place);
    Result<> finished = finish();
    if (finished && bytes > 0)
      std::memcpy(host, place.storage->mapped + place.offset, bytes);
    return finished;
  }

  Result<> write(void *device, const void *host, uint64_t bytes) override {
    Place place = memory.locate(device);
    if (!place.storage->mapped || !queue->isIdle() || bytes == 0)
      return queue->write(place, {static_cast<const char *>(host), bytes});
    std::memcpy(place.storage->mapped + place.offset, host, bytes);
    return {};
  }

  Result<std::unique_ptr<LoadedKernel>> load(const KernelCode &code) override {
    const auto *spirv = std::get_if<SpirvKernel>(&code);
    if (!spirv)
      return Error{"the kernel was not compiled for Vulkan"};
    vk->makeRoomForPipeline();
    return loadKernel(*spirv, {*vk, *queue, memory, sarekAddress(errorWord.get()),
                               sarekAddress(failureBuffer.get())});
  }

  Result<> finish() override { return queue->finish(); }

  Result<double> time(const std::function<Result<>()> &enqueue) override {
    return vk->gpu.timestampBits > 0 ? queue->time(enqueue) : Device::time(enqueue);
  }

  bool hasFailedCheck() const override {
    return std::atomic_ref(failure->sitePlusOne).load(std::memory_order_relaxed) != 0;
  }

  Result<SarekFailure> takeFailedCheck() override {
    SarekFailure taken = *failure;
    if (Result<> cleared = clearErrorWord(); !cleared)
      return cleared.error();
    return taken;
  }

  uint64_t reservedBytes() const override { return memory.reservedBytes(); }

private:
  Result<> clearErrorWord() {
    *failure = {};
    Result<> cleared = queue->clear(memory.locate(sarekAddress(errorWord.get())), sizeof(uint32_t));
    return cleared ? finish() : cleared;
  }

  std::unique_ptr<Context> vk;
  std::unique_ptr<Queue> queue;
  VulkanMemory memory;
  Buffer errorWord;
  Buffer failureBuffer;
  SarekFailure *failure = nullptr;
};

} // namespace

std::vector<DeviceInfo> listVulkanDevices() {
  std::vector<DeviceInfo> devices;
  if (Result<std::vector<Gpu>> gpus = findGpus())
    for (const Gpu &gpu : *gpus)
      devices.push_back(gpu.info);
  return devices;
}

Result<std::unique_ptr<Device>> openVulkanDevice(unsigned ordinal) {
  Result<std::vector<Gpu>> gpus = findGpus();
  if (!gpus)
    return gpus.error();
  if (gpus->empty())
    return Error{"there is no device that has Vulkan 1.1"};
  if (ordinal >= gpus->size())
    return Error{"Vulkan finds " + std::to_string(gpus->size()) +
                 (gpus->size() == 1 ? " device" : " devices") + ", and numbers start at 0"};

  Result<std::unique_ptr<Context>> context = Context::open((*gpus)[ordinal]);
  if (!context)
    return context.error();
  Result<std::unique_ptr<Queue>> queue = Queue::open(**context);
  if (!queue)
    return queue.error();
  auto device = std::make_unique<VulkanDevice>(std::move(*context), std::move(*queue));
  if (Result<> started = device->start(); !started)
    return started.error();
  return {std::move(device)};
}

} // namespace sarek::runtime
