#include "Runtime/CPU/HostMemory.h"

#include "Runtime/Memory/ByteSize.h"

#include <sys/mman.h>

#include <cstdlib>

namespace sarek::runtime {

constexpr uint64_t hugePage = 2 * MiB;

// Arrays that all began on a huge page would compete for the same cache sets when a loop walks them
// together, so each mapping starts a different number of steps in.
constexpr uint64_t staggerStep = 4 * KiB;
constexpr uint64_t staggerSteps = 16;
constexpr uint64_t staggerRoom = staggerStep * staggerSteps;

/// Maps `bytes` at the start of a huge page, by mapping more and giving up both ends.
static char *mapOnHugePages(uint64_t bytes) {
  void *mapping =
      mmap(nullptr, bytes + hugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapping == MAP_FAILED)
    return nullptr;
  uint64_t skipped = -reinterpret_cast<uintptr_t>(mapping) % hugePage;
  char *start = static_cast<char *>(mapping) + skipped;
  if (skipped > 0)
    munmap(mapping, skipped);
  munmap(start + bytes, hugePage - skipped);
  madvise(start, bytes, MADV_HUGEPAGE);
  return start;
}

void *HostMemory::acquire(uint64_t bytes) {
  if (bytes > available)
    return nullptr;
  void *address = nullptr;
  if (bytes < hugePage)
    address = std::aligned_alloc(bufferAlignment, bytes);
  else if (char *start = mapOnHugePages(bytes + staggerRoom))
    address = start + mappings++ % staggerSteps * staggerStep;
  if (address)
    available -= bytes;
  return address;
}

void HostMemory::release(Block block) {
  available += block.bytes;
  if (block.bytes < hugePage)
    return std::free(block.address);
  char *start = block.address - reinterpret_cast<uintptr_t>(block.address) % hugePage;
  munmap(start, block.bytes + staggerRoom);
}

} // namespace sarek::runtime
