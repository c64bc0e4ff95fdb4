#include "Runtime/Memory/Allocation.h"

#include "Runtime/Device.h"

#include <algorithm>

void *sarekAddress(SarekBuffer *buffer) { return buffer->block.address; }

void sarekRetain(SarekBuffer *buffer) { ++buffer->references; }

bool sarekIsShared(const SarekBuffer *buffer) { return buffer->references > 1; }

void sarekRelease(SarekBuffer *buffer) {
  if (--buffer->references > 0)
    return;
  if (buffer->device)
    buffer->device->retire(buffer);
  else
    sarek::runtime::destroy(buffer);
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

void destroy(SarekBuffer *buffer) {
  if (buffer->holdings)
    buffer->holdings->remove(*buffer);
  if (buffer->pool)
    buffer->pool->giveBack(buffer->block);
  delete buffer;
}

Holdings::~Holdings() {
  for (SarekBuffer *buffer = newest; buffer; buffer = buffer->older) {
    buffer->holdings = nullptr;
    device.publish(*buffer);
  }
}

void Holdings::add(SarekBuffer &buffer) {
  buffer.holdings = this;
  buffer.older = std::exchange(newest, &buffer);
  if (buffer.older)
    buffer.older->newer = &buffer;
  bytes += buffer.isBorrowed ? 0 : buffer.bytes;
  peak = std::max(peak, bytes);
}

SarekBuffer *Holdings::borrow(SarekBuffer &argument) {
  sarekRetain(&argument);
  auto *buffer = new SarekBuffer{.block = argument.block,
                                 .bytes = argument.bytes,
                                 .parent = Buffer(&argument),
                                 .isBorrowed = true};
  add(*buffer);
  return buffer;
}

void Holdings::remove(SarekBuffer &buffer) {
  (buffer.newer ? buffer.newer->older : newest) = buffer.older;
  if (buffer.older)
    buffer.older->newer = buffer.newer;
  bytes -= buffer.isBorrowed ? 0 : buffer.bytes;
}

uint64_t Holdings::bytesAt(uint64_t address) const {
  for (SarekBuffer *buffer = newest; buffer; buffer = buffer->older)
    if (reinterpret_cast<uint64_t>(buffer->block.address) == address)
      return buffer->bytes;
  return 0;
}

void Holdings::freeAll() {
  while (newest)
    destroy(newest);
}

} // namespace sarek::runtime
