// Small zeroed buffers on a GPU.
#ifndef SAREK_RUNTIME_MEMORY_SLAB_H
#define SAREK_RUNTIME_MEMORY_SLAB_H

#include "Runtime/Memory/Allocation.h"
#include "Runtime/Memory/ByteSize.h"
#include "Runtime/Result.h"

#include <algorithm>

namespace sarek::runtime {

/// Memory that is cleared in one go and handed out in pieces, so that a kernel's counters and flags
/// need no clearing ahead of each launch. It goes back to its pool with its last piece.
class Slab {
public:
  static constexpr uint64_t largestPiece = MiB;

  /// `allocateZeroed(bytes)` gives a new slab. Both give null if there is no room.
  template <typename Allocate>
  Result<SarekBuffer *> allocate(uint64_t bytes, Allocate allocateZeroed) {
    uint64_t piece = std::max(roundUp(bytes, bufferAlignment), bufferAlignment);
    if (!whole || used + piece > wholeBytes) {
      whole = Buffer();
      Result<SarekBuffer *> fresh = allocateZeroed(wholeBytes);
      if (!fresh || !*fresh)
        return fresh;
      whole = Buffer(*fresh);
      used = 0;
    }
    return allocateWithin(whole, std::exchange(used, used + piece), bytes);
  }

private:
  static constexpr uint64_t wholeBytes = 4 * largestPiece;

  Buffer whole;
  uint64_t used = 0;
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_MEMORY_SLAB_H
