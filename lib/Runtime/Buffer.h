// Device memory, as the caller of a program holds it.
#ifndef SAREK_RUNTIME_BUFFER_H
#define SAREK_RUNTIME_BUFFER_H

#include "Runtime/Runtime.h"

#include <utility>

namespace sarek::runtime {

/// Tells the owner of some memory that the runtime is done with it.
struct Release {
  void (*function)(void *context) = nullptr;
  void *context = nullptr;
};

/// One reference to a SarekBuffer, or nothing. Any thread may drop one, and never waits to.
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
  /// Hands the reference over.
  SarekBuffer *take() { return std::exchange(buffer, nullptr); }

private:
  SarekBuffer *buffer = nullptr;
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_BUFFER_H
