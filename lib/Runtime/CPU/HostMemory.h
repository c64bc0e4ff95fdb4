// The CPU's source of memory.
#ifndef SAREK_RUNTIME_CPU_HOSTMEMORY_H
#define SAREK_RUNTIME_CPU_HOSTMEMORY_H

#include "Runtime/Memory/MemoryPool.h"

namespace sarek::runtime {

/// Refuses to go past `capacity`. Linux would promise more, and kill the process when it was used.
class HostMemory final : public MemorySource {
public:
  explicit HostMemory(uint64_t capacity) : available(capacity) {}

  void *acquire(uint64_t bytes) override;
  void release(Block block) override;

private:
  uint64_t available;
  uint64_t mappings = 0;
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_CPU_HOSTMEMORY_H
