#include "Runtime/Memory/MemoryPool.h"

#include "Runtime/Memory/ByteSize.h"

#include <algorithm>
#include <bit>
#include <vector>

namespace sarek::runtime {

/// More than any machine has, and little enough that sums of sizes cannot overflow.
constexpr uint64_t largestBlock = uint64_t(1) << 60;
constexpr uint64_t idleAllowance = 64 * MiB;
/// How much of a reused block may go unused, however large the request.
constexpr uint64_t largestWaste = 2 * GiB;

/// Few distinct sizes make reuse likely.
static uint64_t blockSizeFor(uint64_t bytes) {
  return bytes <= 2 * MiB ? std::bit_ceil(std::max(bytes, bufferAlignment))
                          : roundUp(bytes, 2 * MiB);
}

std::unique_lock<std::mutex> MemoryPool::lock() const {
  return guard ? std::unique_lock(*guard) : std::unique_lock<std::mutex>();
}

std::optional<Block> MemoryPool::take(uint64_t bytes) {
  if (bytes > largestBlock)
    return std::nullopt;
  bytes = exact ? std::max<uint64_t>(bytes, 1) : blockSizeFor(bytes);
  std::unique_lock locked = lock();
  std::optional<Block> block = takeIdle(bytes);
  if (!block)
    block = takeNew(bytes);
  if (block) {
    usedBytes += block->bytes;
    mostUsedBytes = std::max(mostUsedBytes, usedBytes);
  }
  return block;
}

void MemoryPool::giveBack(Block block) {
  std::unique_lock locked = lock();
  usedBytes -= block.bytes;
  if (exact)
    return source.release(block);
  idleBytes += block.bytes;
  // Ahead of the others of its size, since it is the likeliest to be in a cache.
  idleBySize.emplace_hint(idleBySize.lower_bound(block.bytes), block.bytes,
                          IdleBlock{block.address, ++clock});
}

void MemoryPool::trim() {
  std::unique_lock locked = lock();
  shrinkIdleTo(0);
}

uint64_t MemoryPool::reservedBytes() const {
  std::unique_lock locked = lock();
  return usedBytes + idleBytes;
}

std::optional<Block> MemoryPool::takeIdle(uint64_t bytes) {
  auto best = idleBySize.lower_bound(bytes);
  if (best == idleBySize.end() || best->first - bytes >= std::min(bytes, largestWaste))
    return std::nullopt;
  Block block = {best->second.address, best->first};
  idleBytes -= block.bytes;
  idleBySize.erase(best);
  return block;
}

std::optional<Block> MemoryPool::takeNew(uint64_t bytes) {
  uint64_t needed = usedBytes + bytes;
  shrinkIdleTo(2 * std::max(mostUsedBytes, needed) + idleAllowance - needed);

  void *address = source.acquire(bytes);
  if (!address && idleBytes > 0) {
    shrinkIdleTo(0);
    address = source.acquire(bytes);
  }
  if (!address)
    return std::nullopt;
  return Block{static_cast<char *>(address), bytes};
}

void MemoryPool::shrinkIdleTo(uint64_t bytes) {
  if (idleBytes <= bytes)
    return;
  std::vector<decltype(idleBySize)::iterator> heap;
  for (auto idle = idleBySize.begin(); idle != idleBySize.end(); ++idle)
    heap.push_back(idle);
  auto isNewer = [](auto a, auto b) { return a->second.since > b->second.since; };
  std::ranges::make_heap(heap, isNewer);
  for (; idleBytes > bytes; heap.pop_back()) {
    std::ranges::pop_heap(heap, isNewer);
    auto oldest = heap.back();
    source.release({oldest->second.address, oldest->first});
    idleBytes -= oldest->first;
    idleBySize.erase(oldest);
  }
}

} // namespace sarek::runtime
