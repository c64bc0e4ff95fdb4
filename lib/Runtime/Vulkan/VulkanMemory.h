// A Vulkan device's buffers.
//
// Vulkan has no pointers, so an address is made up: the number of an arena in its high bits, and an
// offset into that arena in the rest. Host code may add to one as it does on any other device.
#ifndef SAREK_RUNTIME_VULKAN_VULKANMEMORY_H
#define SAREK_RUNTIME_VULKAN_VULKANMEMORY_H

#include "Runtime/Memory/Slab.h"
#include "Runtime/Vulkan/Queue.h"

namespace sarek::runtime::vulkan {

class VulkanMemory {
public:
  VulkanMemory(const Context &vk, Queue &queue) : vk(vk), queue(queue) {}

  /// Gives null if there is no room. `flags` are SarekAllocationFlags.
  Result<SarekBuffer *> allocate(uint64_t bytes, uint32_t flags);

  Place locate(const void *address) const;
  /// The size that was asked for, of the buffer that starts at `address`.
  uint64_t sizeAt(const void *address) const;

  /// Makes room for the driver's own needs.
  void trim() { devicePool.trim(); }
  uint64_t reservedBytes() const { return devicePool.reservedBytes(); }

private:
  /// Small blocks share one, because a driver may allow as few as 4096 allocations.
  struct Arena {
    std::unique_ptr<Storage> storage;
    /// By offset. Neighbouring gaps are merged.
    std::map<uint64_t, uint64_t> gaps, bufferSizes;
  };

  struct Source final : MemorySource {
    Source(VulkanMemory &memory, Placement placement) : memory(memory), placement(placement) {}
    void *acquire(uint64_t bytes) override { return memory.acquire(bytes, placement); }
    void release(Block block) override { memory.release(block); }

    VulkanMemory &memory;
    Placement placement;
  };

  void *acquire(uint64_t bytes, Placement placement);
  void release(Block block);
  Result<SarekBuffer *> allocateZeroed(MemoryPool &pool, uint64_t bytes);

  const Context &vk;
  Queue &queue;
  /// By number, from 1.
  std::map<uint64_t, Arena> arenas;
  Source device{*this, Placement::Device}, host{*this, Placement::Host};
  MemoryPool devicePool{device}, hostPool{host};
  Slab slab;
};

} // namespace sarek::runtime::vulkan

#endif // SAREK_RUNTIME_VULKAN_VULKANMEMORY_H
