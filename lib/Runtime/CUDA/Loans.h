// Callers' memory that nothing refers to any more, but that the GPU may still be using.
#ifndef SAREK_RUNTIME_CUDA_LOANS_H
#define SAREK_RUNTIME_CUDA_LOANS_H

#include "Runtime/Buffer.h"
#include "Runtime/CUDA/Stream.h"
#include "Runtime/Memory/ByteSize.h"

#include <vector>

namespace sarek::runtime::cuda {

/// Marking the stream costs about as much as a launch, so loans end in batches.
class Loans {
public:
  explicit Loans(Stream &stream) : stream(stream) {}

  void add(Release release, uint64_t bytes) {
    unmarked.releases.push_back(release);
    unmarked.bytes += bytes;
  }

  /// Adds to `due` those that the GPU is done with.
  void collect(std::vector<Release> &due) {
    if (stream.isIdle()) {
      marked.moveTo(due);
      unmarked.moveTo(due);
      return;
    }
    if (unmarked.releases.size() < batchCount && marked.bytes + unmarked.bytes < batchBytes)
      return;
    if (!marked.releases.empty() && stream.hasPassedMark())
      marked.moveTo(due);
    if (marked.releases.empty() && !unmarked.releases.empty() && stream.mark())
      std::swap(marked, unmarked);
  }

private:
  static constexpr uint64_t batchCount = 32, batchBytes = 16 * MiB;

  struct Batch {
    void moveTo(std::vector<Release> &due) {
      due.insert(due.end(), releases.begin(), releases.end());
      releases.clear();
      bytes = 0;
    }

    std::vector<Release> releases;
    uint64_t bytes = 0;
  };

  Stream &stream;
  /// The GPU is done with `marked` once it passes the stream's mark.
  Batch marked, unmarked;
};

} // namespace sarek::runtime::cuda

#endif // SAREK_RUNTIME_CUDA_LOANS_H
