// Keeps freed memory for reuse, because getting it from the system costs more than most kernels.
#ifndef SAREK_RUNTIME_MEMORY_MEMORYPOOL_H
#define SAREK_RUNTIME_MEMORY_MEMORYPOOL_H

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>

namespace sarek::runtime {

constexpr uint64_t bufferAlignment = 256;

struct Block {
  char *address = nullptr;
  uint64_t bytes = 0;
};

/// Where a pool's memory comes from.
class MemorySource {
public:
  virtual ~MemorySource() = default;

  /// An address that is a multiple of `bufferAlignment`, or null if there is no room.
  virtual void *acquire(uint64_t bytes) = 0;
  virtual void release(Block block) = 0;
};

/// A block may be handed out again while a kernel still uses it: a device works in order, so the
/// new user comes after the old one.
///
/// The pool holds at most twice the most that was ever in use at once, plus 64 MiB. Past that, the
/// blocks that have been idle longest go back to the source.
class MemoryPool {
public:
  /// With a `guard`, several threads may use it at once.
  explicit MemoryPool(MemorySource &source, std::mutex *guard = nullptr)
      : source(source), guard(guard) {}
  MemoryPool(const MemoryPool &) = delete;
  MemoryPool &operator=(const MemoryPool &) = delete;
  ~MemoryPool() { trim(); }

  /// At least `bytes`, or nothing if the source has no room even after a trim.
  std::optional<Block> take(uint64_t bytes);
  void giveBack(Block block);
  /// Returns every idle block to the source.
  void trim();

  uint64_t reservedBytes() const;

  /// Makes each block a new one of just the size that is asked for, and keeps none.
  void makeExact() { exact = true; }
  bool isExact() const { return exact; }

private:
  struct IdleBlock {
    char *address;
    uint64_t since;
  };

  std::unique_lock<std::mutex> lock() const;
  std::optional<Block> takeIdle(uint64_t bytes);
  std::optional<Block> takeNew(uint64_t bytes);
  void shrinkIdleTo(uint64_t bytes);

  MemorySource &source;
  std::mutex *guard;
  std::multimap<uint64_t, IdleBlock> idleBySize;
  uint64_t idleBytes = 0;
  uint64_t usedBytes = 0;
  uint64_t mostUsedBytes = 0;
  uint64_t clock = 0;
  bool exact = false;
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_MEMORY_MEMORYPOOL_H
