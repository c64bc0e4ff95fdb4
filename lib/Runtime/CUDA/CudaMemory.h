// A CUDA device's buffers.
#ifndef SAREK_RUNTIME_CUDA_CUDAMEMORY_H
#define SAREK_RUNTIME_CUDA_CUDAMEMORY_H

#include "Runtime/Buffer.h"
#include "Runtime/CUDA/Stream.h"
#include "Runtime/Memory/Slab.h"

namespace sarek::runtime::cuda {

class DeviceMemory final : public MemorySource {
public:
  explicit DeviceMemory(Stream &stream) : stream(stream) {}

  void *acquire(uint64_t bytes) override;
  void release(Block block) override;

  /// Of the last `acquire`.
  Status status = Status::Success;

private:
  Stream &stream;
};

/// Pinned host memory that kernels reach at the same address, so that reading what they wrote takes
/// no copy.
class MappedMemory final : public MemorySource {
public:
  explicit MappedMemory(Stream &stream) : stream(stream) {}

  void *acquire(uint64_t bytes) override;
  void release(Block block) override;
  bool contains(const void *address) const;

private:
  Stream &stream;
  std::map<uintptr_t, uint64_t> sizeByStart;
};

class CudaMemory {
public:
  explicit CudaMemory(Stream &stream);

  /// Gives null if there is no room. `flags` are SarekAllocationFlags.
  Result<SarekBuffer *> allocate(uint64_t bytes, uint32_t flags);
  bool isHostVisible(const void *address) const { return mapped.contains(address); }

  /// Makes room for the driver's own needs.
  void trim() { devicePool.trim(); }
  uint64_t reservedBytes() const { return devicePool.reservedBytes(); }

private:
  Result<SarekBuffer *> allocateAny(uint64_t bytes, uint32_t flags);
  Result<SarekBuffer *> allocateZeroed(MemoryPool &pool, uint64_t bytes);

  Stream &stream;
  DeviceMemory device;
  MappedMemory mapped;
  MemoryPool devicePool{device};
  MemoryPool mappedPool{mapped};
  Slab slab;
};

} // namespace sarek::runtime::cuda

#endif // SAREK_RUNTIME_CUDA_CUDAMEMORY_H
