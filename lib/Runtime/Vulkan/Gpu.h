// Finding Vulkan devices, learning what they can do, and opening one.
#ifndef SAREK_RUNTIME_VULKAN_GPU_H
#define SAREK_RUNTIME_VULKAN_GPU_H

#include "Runtime/Device.h"
#include "Runtime/Vulkan/Loader.h"

namespace sarek::runtime::vulkan {

/// A physical device that has Vulkan 1.1 and can compute.
struct Gpu {
  VkPhysicalDevice handle = VK_NULL_HANDLE;
  DeviceInfo info;
  VkPhysicalDeviceType type = VK_PHYSICAL_DEVICE_TYPE_OTHER;
  uint32_t queueFamily = 0;
  /// The width of the queue's timestamps, or 0 if it has none.
  uint32_t timestampBits = 0;
  float nanosecondsPerTick = 0;
  Grid largestGrid = {};

  VkPhysicalDeviceMemoryProperties memory = {};
  uint64_t maxAllocationBytes = 0;
  uint32_t maxAllocationCount = 0;

  bool canRequireSubgroupSize = false;
};

/// Discrete GPUs first, and those that run on the CPU last.
Result<std::vector<Gpu>> findGpus();

/// An open device, with every feature that its DeviceInfo lists.
class Context {
public:
  static Result<std::unique_ptr<Context>> open(const Gpu &gpu);

  Context(const Context &) = delete;
  Context &operator=(const Context &) = delete;
  ~Context();

  /// Calls one of the functions that create an object. What a failed call leaves in its output is
  /// undefined, and must not reach a destructor.
  template <typename Function, typename Info, typename Handle>
  VkResult create(Function function, const Info &info, Handle &handle) const {
    VkResult result = function(device, &info, nullptr, &handle);
    if (result != VK_SUCCESS)
      handle = VK_NULL_HANDLE;
    return result;
  }

  /// Replaces `pipelineCache` by an empty one if it is full.
  void makeRoomForPipeline();

  const Gpu gpu;
  VkDevice device = VK_NULL_HANDLE;
  VkPipelineCache pipelineCache = VK_NULL_HANDLE;
  SAREK_VULKAN_DEVICE_FUNCTIONS(SAREK_VULKAN_DECLARE)

private:
  explicit Context(Gpu gpu) : gpu(std::move(gpu)) {}

  uint64_t pipelinesMade = 0;
};

} // namespace sarek::runtime::vulkan

#endif // SAREK_RUNTIME_VULKAN_GPU_H
