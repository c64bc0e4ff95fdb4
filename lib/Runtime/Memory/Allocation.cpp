#include "Runtime/Memory/Allocation.h"

#include <algorithm>

static void destroy(SarekBuffer *buffer) {
  if (buffer->holdings)
    buffer->holdings->remove(*buffer);
  if (buffer->pool)
    buffer->pool->giveBack(buffer->block);
  delete buffer;
}

void *sarekAddress(SarekBuffer *buffer) { return buffer->block.address; }

void sarekRetain(SarekBuffer *buffer) { ++buffer->references; }

bool sarekIsShared(const SarekBuffer *buffer) { return buffer->references > 1; }

void sarekRelease(SarekBuffer *buffer) {
  if (--buffer->references == 0)
    destroy(buffer);
}

namespace sarek::runtime {

SarekBuffer *allocateFrom(MemoryPool &pool, uint64_t bytes) {
  std::optional<Block> block = pool.take(bytes);
  return block ? new SarekBuffer{.block = *block, .bytes = bytes, .pool = &pool} : nullptr;
}

SarekBuffer *allocateWithin(const Buffer &parent, uint64_t offset, uint64_t bytes) {
  Block piece = {parent.get()->block.address + offset, bytes};
  return new SarekBuffer{.block = piece, .bytes = bytes, .parent = parent};
}

Holdings::~Holdings() {
  for (SarekBuffer *buffer : buffers)
    buffer->holdings = nullptr;
}

void Holdings::add(SarekBuffer &buffer) {
  buffer.holdings = this;
  buffer.indexInHoldings = buffers.size();
  buffers.push_back(&buffer);
  bytes += buffer.bytes;
  peak = std::max(peak, bytes);
}

void Holdings::remove(SarekBuffer &buffer) {
  SarekBuffer *last = buffers.back();
  last->indexInHoldings = buffer.indexInHoldings;
  buffers[buffer.indexInHoldings] = last;
  buffers.pop_back();
  bytes -= buffer.bytes;
}

void Holdings::freeAll() {
  while (!buffers.empty())
    destroy(buffers.back());
}

} // namespace sarek::runtime
