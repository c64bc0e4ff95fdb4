// A kernel: as the compiler hands it over, and as a device holds it.
#ifndef SAREK_RUNTIME_KERNEL_H
#define SAREK_RUNTIME_KERNEL_H

#include "Runtime/Result.h"
#include "Runtime/Runtime.h"

#include <array>
#include <span>

namespace sarek::runtime {

struct PtxKernel {
  std::string ptx;
  std::string entry;
  std::array<unsigned, 3> block = {256, 1, 1};
};

using KernelCode = std::variant<SarekTask, PtxKernel>;

/// Sizes along x, y and z.
using Grid = std::array<int64_t, 3>;

class LoadedKernel {
public:
  virtual ~LoadedKernel() = default;

  /// Starts the kernel over a grid that is not empty. A failed check is not an error here: it
  /// shows in Device::hasFailedCheck.
  virtual Result<> launch(const Grid &grid, std::span<const uint64_t> arguments) = 0;
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_KERNEL_H
