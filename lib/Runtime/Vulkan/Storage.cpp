#include "Runtime/Vulkan/Storage.h"

#include <optional>

namespace sarek::runtime::vulkan {

/// Vulkan promises both a device-local type and a host-coherent one for every buffer.
static std::optional<uint32_t> chooseType(const VkPhysicalDeviceMemoryProperties &memory,
                                          const VkMemoryRequirements &needs, Placement placement) {
  constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  constexpr VkMemoryPropertyFlags mappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  VkMemoryPropertyFlags required = placement == Placement::Device ? local : mappable;

  // Types are listed with the plainest first, which leaves alone the small window of device memory
  // that the host can map. Uncached host memory is very slow to read.
  for (VkMemoryPropertyFlags wanted :
       {required | (placement == Placement::Host ? cached : 0), required})
    for (uint32_t number = 0; number < memory.memoryTypeCount; ++number) {
      const VkMemoryType &type = memory.memoryTypes[number];
      if ((needs.memoryTypeBits >> number & 1) && (type.propertyFlags & wanted) == wanted &&
          !(type.propertyFlags & ~(local | mappable | cached)) &&
          needs.size <= memory.memoryHeaps[type.heapIndex].size)
        return number;
    }
  return std::nullopt;
}

std::unique_ptr<Storage> Storage::create(const Context &vk, uint64_t bytes, Placement placement) {
  if (bytes > vk.gpu.maxAllocationBytes)
    return nullptr;
  std::unique_ptr<Storage> storage(new Storage(vk, bytes));
  VkBufferCreateInfo description = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                                    .size = bytes,
                                    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                                             VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                                             VK_BUFFER_USAGE_TRANSFER_DST_BIT};
  // What a failed call leaves in its output is undefined, and must not reach the destructor.
  VkBuffer buffer = VK_NULL_HANDLE;
  if (vk.vkCreateBuffer(vk.device, &description, nullptr, &buffer))
    return nullptr;
  storage->buffer = buffer;

  VkMemoryRequirements needs = {};
  vk.vkGetBufferMemoryRequirements(vk.device, buffer, &needs);
  std::optional<uint32_t> type = chooseType(vk.gpu.memory, needs, placement);
  if (!type)
    return nullptr;
  VkMemoryAllocateInfo request = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, needs.size,
                                  *type};
  VkDeviceMemory memory = VK_NULL_HANDLE;
  if (vk.vkAllocateMemory(vk.device, &request, nullptr, &memory))
    return nullptr;
  storage->memory = memory;

  void *mapped = nullptr;
  if (vk.vkBindBufferMemory(vk.device, buffer, memory, 0) ||
      (placement == Placement::Host &&
       vk.vkMapMemory(vk.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped)))
    return nullptr;
  storage->mapped = static_cast<char *>(mapped);
  return storage;
}

Storage::~Storage() {
  vk.vkDestroyBuffer(vk.device, buffer, nullptr);
  vk.vkFreeMemory(vk.device, memory, nullptr);
}

} // namespace sarek::runtime::vulkan
