// What a SarekBuffer is, and how a run keeps track of its own.
#ifndef SAREK_RUNTIME_MEMORY_ALLOCATION_H
#define SAREK_RUNTIME_MEMORY_ALLOCATION_H

#include "Runtime/Buffer.h"
#include "Runtime/Memory/MemoryPool.h"

#include <atomic>
#include <memory>

namespace sarek::runtime {

class Device;

/// The live buffers of one run. Those left at the end are the run's results, and outlive this.
class Holdings {
public:
  explicit Holdings(Device &device) : device(device) {}
  Holdings(const Holdings &) = delete;
  Holdings &operator=(const Holdings &) = delete;
  ~Holdings();

  void add(SarekBuffer &buffer);
  /// A buffer of the run's own over the memory of an argument, with one reference. A failed run
  /// leaves references behind, and other runs may be using the argument itself.
  SarekBuffer *borrow(SarekBuffer &argument);
  void remove(SarekBuffer &buffer);
  /// Frees them all, whatever references a failed run left behind.
  void freeAll();

  uint64_t peakBytes() const { return peak; }
  /// The size of the buffer that starts there, or 0.
  uint64_t bytesAt(uint64_t address) const;

private:
  Device &device;
  /// A list, through `older` and `newer`.
  SarekBuffer *newest = nullptr;
  uint64_t bytes = 0;
  uint64_t peak = 0;
};

/// These return one reference, or null if the pool has no room.
SarekBuffer *allocateFrom(MemoryPool &pool, uint64_t bytes);
SarekBuffer *allocateWithin(const Buffer &parent, uint64_t offset, uint64_t bytes);

/// Frees a buffer whatever its count, without calling its `release`.
void destroy(SarekBuffer *buffer);

} // namespace sarek::runtime

struct SarekBuffer {
  sarek::runtime::Block block;
  /// As requested; the block may be larger.
  uint64_t bytes = 0;
  std::atomic<uint64_t> references = 1;

  /// The block belongs to one of these, or else to the caller.
  sarek::runtime::MemoryPool *pool = nullptr;
  sarek::runtime::Buffer parent;
  sarek::runtime::Release release;

  /// Set until the run that made this buffer ends.
  sarek::runtime::Holdings *holdings = nullptr;
  SarekBuffer *older = nullptr, *newer = nullptr;
  /// Whether it stands for an argument, which is its parent.
  bool isBorrowed = false;

  /// Set once a caller has the buffer, and so may drop it on any thread.
  sarek::runtime::Device *device = nullptr;
  std::shared_ptr<sarek::runtime::Device> keptAlive;
  /// Whether streams other than the device's own may be using it.
  std::atomic<bool> isExported = false;
};

#endif // SAREK_RUNTIME_MEMORY_ALLOCATION_H
