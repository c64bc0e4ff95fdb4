#include "Runtime/Vulkan/VulkanMemory.h"

#include <cstring>

namespace sarek::runtime::vulkan {

constexpr unsigned offsetBits = 44;
constexpr uint64_t deviceArenaBytes = 64 * MiB, hostArenaBytes = MiB;
/// The queue's staging buffer.
constexpr uint32_t otherAllocations = 1;

static uint64_t arenaOf(const void *address) {
  return reinterpret_cast<uint64_t>(address) >> offsetBits;
}

static uint64_t offsetOf(const void *address) {
  return reinterpret_cast<uint64_t>(address) % (uint64_t{1} << offsetBits);
}

static void *addressOf(uint64_t arena, uint64_t offset) {
  return reinterpret_cast<void *>(arena << offsetBits | offset);
}

Place VulkanMemory::locate(const void *address) const {
  return {arenas.at(arenaOf(address)).storage.get(), offsetOf(address)};
}

uint64_t VulkanMemory::sizeAt(const void *address) const {
  return arenas.at(arenaOf(address)).bufferSizes.at(offsetOf(address));
}

void *VulkanMemory::acquire(uint64_t bytes, Placement placement) {
  bool onHost = placement == Placement::Host;
  uint64_t unusedNumber = 1;
  for (auto &[number, arena] : arenas) {
    unusedNumber += number == unusedNumber;
    if ((arena.storage->mapped != nullptr) != onHost)
      continue;
    for (auto [offset, gap] : arena.gaps)
      if (gap >= bytes) {
        arena.gaps.erase(offset);
        if (gap > bytes)
          arena.gaps[offset + bytes] = gap - bytes;
        return addressOf(number, offset);
      }
  }

  if (bytes >> offsetBits || unusedNumber >> (64 - offsetBits) ||
      arenas.size() + otherAllocations >= vk.gpu.maxAllocationCount)
    return nullptr;
  uint64_t shared = onHost ? hostArenaBytes : deviceArenaBytes;
  std::unique_ptr<Storage> storage =
      bytes <= shared / 2 ? Storage::create(vk, shared, placement) : nullptr;
  if (!storage)
    storage = Storage::create(vk, bytes, placement);
  if (!storage)
    return nullptr;
  Arena &arena = arenas[unusedNumber];
  if (storage->bytes > bytes)
    arena.gaps[bytes] = storage->bytes - bytes;
  arena.storage = std::move(storage);
  return addressOf(unusedNumber, 0);
}

void VulkanMemory::release(Block block) {
  Arena &arena = arenas.at(arenaOf(block.address));
  uint64_t start = offsetOf(block.address), end = start + block.bytes;
  arena.bufferSizes.erase(arena.bufferSizes.lower_bound(start), arena.bufferSizes.lower_bound(end));

  if (auto after = arena.gaps.extract(end))
    end += after.mapped();
  if (auto next = arena.gaps.lower_bound(start); next != arena.gaps.begin())
    if (auto [offset, gap] = *std::prev(next); offset + gap == start)
      start = offset;
  arena.gaps[start] = end - start;

  if (end - start == arena.storage->bytes) {
    // Kernels may still be using it. If this wait fails, so will the run's last, which reports it.
    (void)queue.finish();
    arenas.erase(arenaOf(block.address));
  }
}

Result<SarekBuffer *> VulkanMemory::allocate(uint64_t bytes, uint32_t flags) {
  MemoryPool &pool = flags & SarekHostVisible ? hostPool : devicePool;
  Result<SarekBuffer *> buffer;
  if (!(flags & SarekZeroed))
    buffer = allocateFrom(pool, bytes);
  else if (&pool == &devicePool && bytes <= Slab::largestPiece)
    buffer = slab.allocate(bytes, [&](uint64_t whole) { return allocateZeroed(pool, whole); });
  else
    buffer = allocateZeroed(pool, bytes);

  if (buffer && *buffer) {
    void *address = sarekAddress(*buffer);
    arenas.at(arenaOf(address)).bufferSizes[offsetOf(address)] = bytes;
  }
  return buffer;
}

Result<SarekBuffer *> VulkanMemory::allocateZeroed(MemoryPool &pool, uint64_t bytes) {
  SarekBuffer *buffer = allocateFrom(pool, bytes);
  if (!buffer || bytes == 0)
    return buffer;
  Place place = locate(sarekAddress(buffer));
  if (place.storage->mapped && queue.isIdle()) {
    std::memset(place.storage->mapped + place.offset, 0, bytes);
  } else if (Result<> cleared = queue.clear(place, bytes); !cleared) {
    sarekRelease(buffer);
    return cleared.error();
  }
  return buffer;
}

} // namespace sarek::runtime::vulkan
