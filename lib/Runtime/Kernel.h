// A kernel: as the compiler hands it over, and as a device holds it.
#ifndef SAREK_RUNTIME_KERNEL_H
#define SAREK_RUNTIME_KERNEL_H

#include "Runtime/Result.h"
#include "Runtime/Runtime.h"

#include <array>
#include <span>
#include <vector>

namespace sarek::runtime {

struct PtxKernel {
  std::string ptx;
  std::string entry;
  std::array<unsigned, 3> block = {256, 1, 1};
  /// Whether it can fail a check, or prints.
  bool mustBeAwaited = true;
};

/// A compute shader for Vulkan 1.1, and how the slots of a launch reach it.
struct SpirvKernel {
  /// A storage buffer of set 0. Its place in `bindings` is its binding number.
  struct Binding {
    enum class Kind : uint8_t {
      /// The buffer whose address is in `slot`, from its start to its size rounded up to 16 bytes.
      /// One slot may be bound several times, under other types, and slots may hold one buffer.
      Argument,
      /// The parameter block, which is then not in push constants.
      Parameters,
      /// One uint32 on the device, 0 until a check fails.
      ErrorWord,
      /// A SarekFailure in host memory, filled by the thread that changes the error word from 0.
      Failure,
      /// uint32s. A thread that prints reserves 1 + 2n of them, by an atomic add to word 0, and
      /// has them from word 1 + the old value, unless they would end past `printWords`. It stores
      /// the number of its format plus one, then each of its n values as a low and a high word.
      Prints,
    };
    Kind kind = Kind::Argument;
    uint32_t slot = 0;
  };

  /// A field of the parameter block, whose other bytes are zero. The block is in push constants,
  /// unless a binding holds it.
  struct Parameter {
    enum class Kind : uint8_t {
      /// The low `bytes` of `slot`. An i1 is one byte.
      Scalar,
      /// The int64 in `slot`. If `bytes` is 4, a value that does not fit is an error.
      Index,
      /// Likewise, the block at which this piece of the grid starts along axis `slot`.
      FirstBlock,
      /// A zero that the driver's compiler cannot see.
      Zero,
      /// The device's address of the buffer in `slot`.
      Address,
    };
    Kind kind = Kind::Scalar;
    uint32_t slot = 0;
    uint32_t offset = 0;
    uint32_t bytes = 0;
  };

  static constexpr uint32_t printWords = 1 << 20;

  std::vector<uint32_t> words;
  std::string entry;
  std::array<unsigned, 3> block = {256, 1, 1};
  /// The size of full subgroups that the kernel relies on, or 0 if it relies on none.
  unsigned subgroupSize = 0;
  std::vector<Binding> bindings;
  std::vector<Parameter> parameters;
  /// C formats, in which each value is a `long long` or a `double`.
  std::vector<std::string> printFormats;
};

using KernelCode = std::variant<SarekTask, PtxKernel, SpirvKernel>;

/// Sizes along x, y and z.
using Grid = std::array<int64_t, 3>;

class LoadedKernel {
public:
  virtual ~LoadedKernel() = default;

  /// Starts the kernel over a grid that is not empty. A failed check is not an error here: it
  /// shows in Device::hasFailedCheck.
  virtual Result<> launch(const Grid &grid, std::span<const uint64_t> arguments) = 0;

  /// Whether a run that launches it has to wait for it.
  virtual bool mustBeAwaited() const { return true; }
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_KERNEL_H
