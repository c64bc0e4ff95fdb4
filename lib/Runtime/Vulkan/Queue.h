// The one queue through which all of a Vulkan device's work goes.
//
// Commands are recorded into a batch, with a barrier between each and the next. A batch is
// submitted when it is full, or when the host needs a result. A few batches take turns, so that the
// host records or copies while the device works.
#ifndef SAREK_RUNTIME_VULKAN_QUEUE_H
#define SAREK_RUNTIME_VULKAN_QUEUE_H

#include "Runtime/Vulkan/Storage.h"

#include <optional>

namespace sarek::runtime::vulkan {

struct Pipeline {
  VkDescriptorSetLayout setLayout = VK_NULL_HANDLE;
  VkPipelineLayout layout = VK_NULL_HANDLE;
  VkPipeline handle = VK_NULL_HANDLE;
};

/// Once the driver has failed, every later call gives the same error.
class Queue {
public:
  static constexpr uint32_t descriptorsPerBatch = 2048;

  static Result<std::unique_ptr<Queue>> open(const Context &vk);

  Queue(const Queue &) = delete;
  Queue &operator=(const Queue &) = delete;
  ~Queue();

  Result<> dispatch(const Pipeline &pipeline, std::span<const VkDescriptorBufferInfo> bindings,
                    std::span<const char> pushConstants, const Grid &grid);
  /// Clears `bytes`, rounded up to whole words.
  Result<> clear(Place place, uint64_t bytes);
  Result<> write(Place to, std::span<const char> from);
  /// Waits for all work.
  Result<> read(std::span<char> to, Place from);

  /// Waits for all work, and costs nothing if there is none.
  Result<> finish();
  bool isIdle() const { return idle; }
  /// As Device::time, between two timestamps.
  Result<double> time(const std::function<Result<>()> &work);

private:
  struct Batch {
    VkCommandPool commandPool = VK_NULL_HANDLE;
    VkCommandBuffer commands = VK_NULL_HANDLE;
    VkDescriptorPool descriptorPool = VK_NULL_HANDLE;
    VkFence fence = VK_NULL_HANDLE;
    /// Transfers pass through this.
    Place staging;

    uint32_t commandCount = 0, descriptorCount = 0;
    uint64_t stagingUsed = 0;
    bool submitted = false;
    /// Gets the last bytes that were staged, once the batch is done.
    std::span<char> delivery;
  };

  explicit Queue(const Context &vk) : vk(vk) {}

  VkResult create(Batch &batch);
  Batch &current() { return batches[turn % batches.size()]; }

  // These return false once `failure` is set.

  /// Makes sure that the current batch has room for a command, and orders it after the others.
  bool prepare(VkPipelineStageFlags stage, uint32_t descriptors, uint64_t stagingBytes);
  /// Submits the current batch, and begins the next.
  bool submit();
  bool begin();
  bool stamp(uint32_t query);
  bool await(Batch &batch);
  bool succeeds(VkResult result, const char *action);

  void barrier(VkPipelineStageFlags next);
  Result<> status() const { return failure ? *failure : Result<>(); }

  const Context &vk;
  VkQueue handle = VK_NULL_HANDLE;
  std::unique_ptr<Storage> staging;
  std::array<Batch, 4> batches;
  /// Made when it is first needed.
  VkQueryPool timestamps = VK_NULL_HANDLE;
  uint64_t turn = 0;
  VkPipelineStageFlags lastStage = 0;
  std::vector<VkWriteDescriptorSet> descriptorWrites;
  bool idle = true;
  std::optional<Error> failure;
};

} // namespace sarek::runtime::vulkan

#endif // SAREK_RUNTIME_VULKAN_QUEUE_H
