#include "Runtime/Vulkan/Storage.h"

#include <algorithm>
#include <bitset>

namespace sarek::runtime::vulkan {

/// The types to try, best first, and one from each heap. Vulkan promises both a device-local type
/// and a host-coherent one for every buffer.
static std::vector<uint32_t> chooseTypes(const Gpu &gpu, const VkMemoryRequirements &needs,
                                         Placement placement) {
  constexpr VkMemoryPropertyFlags local = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkMemoryPropertyFlags cached = VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  constexpr VkMemoryPropertyFlags mappable =
      VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  // Uncached host memory is very slow to read. An integrated GPU may call only a small part of its
  // memory local, and reaches the rest as quickly.
  bool isIntegrated = gpu.type == VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  auto wishes = placement == Placement::Host ? std::array{mappable | cached, mappable}
                                             : std::array{local, isIntegrated ? 0 : local};

  // Types are listed with the plainest first, which leaves for last the small window of device
  // memory that the host can map.
  std::vector<uint32_t> types;
  std::bitset<VK_MAX_MEMORY_HEAPS> tried;
  for (VkMemoryPropertyFlags wanted : wishes)
    for (uint32_t number = 0; number < gpu.memory.memoryTypeCount; ++number) {
      auto [flags, heap] = gpu.memory.memoryTypes[number];
      if ((needs.memoryTypeBits >> number & 1) && (flags & wanted) == wanted &&
          !(flags & ~(local | mappable | cached)) && !tried[heap] &&
          needs.size <= gpu.memory.memoryHeaps[heap].size) {
        types.push_back(number);
        tried.set(heap);
      }
    }
  return types;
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
  bool hasAddress = vk.gpu.info.vulkan.bufferAddresses;
  if (hasAddress)
    description.usage |= VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
  VkBuffer &buffer = storage->buffer;
  if (vk.create(vk.vkCreateBuffer, description, buffer))
    return nullptr;

  VkMemoryRequirements needs = {};
  vk.vkGetBufferMemoryRequirements(vk.device, buffer, &needs);
  VkDeviceMemory &memory = storage->memory;
  VkMemoryAllocateFlagsInfo addressed = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO, nullptr,
                                         VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
  if (std::ranges::none_of(chooseTypes(vk.gpu, needs, placement), [&](uint32_t type) {
        VkMemoryAllocateInfo request = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO,
                                        hasAddress ? &addressed : nullptr, needs.size, type};
        return vk.create(vk.vkAllocateMemory, request, memory) == VK_SUCCESS;
      }))
    return nullptr;

  void *mapped = nullptr;
  if (vk.vkBindBufferMemory(vk.device, buffer, memory, 0) ||
      (placement == Placement::Host &&
       vk.vkMapMemory(vk.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped)))
    return nullptr;
  storage->mapped = static_cast<char *>(mapped);
  if (hasAddress) {
    VkBufferDeviceAddressInfo info = {VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO, nullptr,
                                      buffer};
    storage->address = vk.vkGetBufferDeviceAddressKHR(vk.device, &info);
  }
  return storage;
}

Storage::~Storage() {
  vk.vkDestroyBuffer(vk.device, buffer, nullptr);
  vk.vkFreeMemory(vk.device, memory, nullptr);
}

} // namespace sarek::runtime::vulkan
