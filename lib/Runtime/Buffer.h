// Device memory, as the caller of a program holds it.
#ifndef SAREK_RUNTIME_BUFFER_H
#define SAREK_RUNTIME_BUFFER_H

#include "Runtime/Runtime.h"

#include <utility>

namespace sarek::runtime {

/// One reference to a SarekBuffer, or nothing. It must not outlive its device.
class Buffer {
public:
  Buffer() = default;
  /// Takes over a reference.
  explicit Buffer(SarekBuffer *buffer) : buffer(buffer) {}
  /// Takes over the reference in a program's result slot.
  static Buffer adopt(uint64_t slot) { return Buffer(reinterpret_cast<SarekBuffer *>(slot)); }

  Buffer(const Buffer &other) : buffer(other.buffer) {
    if (buffer)
      sarekRetain(buffer);
  }
  Buffer(Buffer &&other) noexcept : buffer(std::exchange(other.buffer, nullptr)) {}
  Buffer &operator=(Buffer other) noexcept {
    std::swap(buffer, other.buffer);
    return *this;
  }
  ~Buffer() {
    if (buffer)
      sarekRelease(buffer);
  }

  explicit operator bool() const { return buffer != nullptr; }
  SarekBuffer *get() const { return buffer; }

private:
  SarekBuffer *buffer = nullptr;
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_BUFFER_H
