// What a SarekBuffer is, and how a run keeps track of its own.
#ifndef SAREK_RUNTIME_MEMORY_ALLOCATION_H
#define SAREK_RUNTIME_MEMORY_ALLOCATION_H

#include "Runtime/Buffer.h"
#include "Runtime/Memory/MemoryPool.h"

#include <vector>

namespace sarek::runtime {

/// The live buffers that one run has allocated. Those left at the end are the run's results, and
/// outlive this.
class Holdings {
public:
  Holdings() = default;
  Holdings(const Holdings &) = delete;
  Holdings &operator=(const Holdings &) = delete;
  ~Holdings();

  void add(SarekBuffer &buffer);
  void remove(SarekBuffer &buffer);
  /// Frees them all, whatever references a failed run left behind.
  void freeAll();

  uint64_t peakBytes() const { return peak; }

private:
  std::vector<SarekBuffer *> buffers;
  uint64_t bytes = 0;
  uint64_t peak = 0;
};

/// These return one reference, or null if the pool has no room.
SarekBuffer *allocateFrom(MemoryPool &pool, uint64_t bytes);
SarekBuffer *allocateWithin(const Buffer &parent, uint64_t offset, uint64_t bytes);

} // namespace sarek::runtime

struct SarekBuffer {
  sarek::runtime::Block block;
  /// As requested; the block may be larger.
  uint64_t bytes = 0;
  uint64_t references = 1;

  /// The block belongs to one of these.
  sarek::runtime::MemoryPool *pool = nullptr;
  sarek::runtime::Buffer parent;

  /// Set until the run that made this buffer ends.
  sarek::runtime::Holdings *holdings = nullptr;
  size_t indexInHoldings = 0;
};

#endif // SAREK_RUNTIME_MEMORY_ALLOCATION_H
