// One allocation of Vulkan memory.
#ifndef SAREK_RUNTIME_VULKAN_STORAGE_H
#define SAREK_RUNTIME_VULKAN_STORAGE_H

#include "Runtime/Vulkan/Gpu.h"

namespace sarek::runtime::vulkan {

enum class Placement : uint8_t { Device, Host };

/// The size of a binding is a multiple of this, so that a kernel may view it as vectors.
constexpr uint64_t bindingUnit = 16;

/// The memory, and a buffer that covers all of it.
class Storage {
public:
  /// Null if there is no room.
  static std::unique_ptr<Storage> create(const Context &vk, uint64_t bytes, Placement placement);

  Storage(const Storage &) = delete;
  Storage &operator=(const Storage &) = delete;
  ~Storage();

  const uint64_t bytes;
  VkBuffer buffer = VK_NULL_HANDLE;
  /// Set if the device has `bufferAddresses`.
  VkDeviceAddress address = 0;
  /// Set if it is on the host. It is coherent, and so needs no flush.
  char *mapped = nullptr;

private:
  Storage(const Context &vk, uint64_t bytes) : bytes(bytes), vk(vk) {}

  const Context &vk;
  VkDeviceMemory memory = VK_NULL_HANDLE;
};

/// Where a byte of device memory is.
struct Place {
  const Storage *storage = nullptr;
  uint64_t offset = 0;
};

} // namespace sarek::runtime::vulkan

#endif // SAREK_RUNTIME_VULKAN_STORAGE_H
