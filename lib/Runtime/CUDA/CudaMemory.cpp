#include "Runtime/CUDA/CudaMemory.h"

#include <cstdlib>
#include <cstring>

namespace sarek::runtime::cuda {

void *DeviceMemory::acquire(uint64_t bytes) {
  void *address = nullptr;
  status = stream.driver()->memAlloc(&address, bytes);
  return status == Status::Success ? address : nullptr;
}

// A block is released while kernels may still be using it. If the wait for them fails, so will the
// run's last one, which reports it.

void DeviceMemory::release(Block block) {
  (void)stream.finish();
  stream.driver()->memFree(block.address);
}

void MappedMemory::release(Block block) {
  (void)stream.finish();
  stream.driver()->memFreeHost(block.address);
  sizeByStart.erase(reinterpret_cast<uintptr_t>(block.address));
}

void *MappedMemory::acquire(uint64_t bytes) {
  void *address = nullptr;
  if (stream.driver()->memHostAlloc(&address, bytes, HostAllocFlags::DeviceMap) != Status::Success)
    return nullptr;
  sizeByStart[reinterpret_cast<uintptr_t>(address)] = bytes;
  return address;
}

bool MappedMemory::contains(const void *address) const {
  auto place = reinterpret_cast<uintptr_t>(address);
  auto after = sizeByStart.upper_bound(place);
  if (after == sizeByStart.begin())
    return false;
  auto [start, bytes] = *std::prev(after);
  return place - start < bytes;
}

CudaMemory::CudaMemory(Stream &stream) : stream(stream), device(stream), mapped(stream) {
  // A memory checker knows only the driver's allocations, and not the buffers within them.
  if (std::getenv("SAREK_EXACT_MEMORY"))
    devicePool.makeExact();
}

Result<SarekBuffer *> CudaMemory::allocate(uint64_t bytes, uint32_t flags) {
  Result<SarekBuffer *> buffer = allocateAny(bytes, flags);
  // After a fault in any library's kernel, every allocation fails with that fault.
  Status status = std::exchange(device.status, Status::Success);
  if (buffer && !*buffer && status != Status::Success && status != Status::OutOfMemory)
    return stream.driver()->describe(status, "allocate memory");
  return buffer;
}

Result<SarekBuffer *> CudaMemory::allocateAny(uint64_t bytes, uint32_t flags) {
  MemoryPool &pool = flags & SarekHostVisible ? mappedPool : devicePool;
  if (!(flags & SarekZeroed))
    return allocateFrom(pool, bytes);
  if (&pool == &devicePool && !pool.isExact() && bytes <= Slab::largestPiece)
    return slab.allocate(bytes, [&](uint64_t whole) { return allocateZeroed(pool, whole); });
  return allocateZeroed(pool, bytes);
}

Result<SarekBuffer *> CudaMemory::allocateZeroed(MemoryPool &pool, uint64_t bytes) {
  SarekBuffer *buffer = allocateFrom(pool, bytes);
  if (!buffer || bytes == 0)
    return buffer;
  if (&pool == &mappedPool && stream.isIdle()) {
    std::memset(buffer->block.address, 0, bytes);
    return buffer;
  }
  Status status = stream.driver()->memsetD8Async(buffer->block.address, 0, bytes, stream.enqueue());
  if (status == Status::Success)
    return buffer;
  sarekRelease(buffer);
  return stream.driver()->describe(status, "clear a buffer");
}

} // namespace sarek::runtime::cuda
