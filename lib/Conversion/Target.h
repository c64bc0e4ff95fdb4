// What schedules and lowerings need to know about a device.
#ifndef SAREK_CONVERSION_TARGET_H
#define SAREK_CONVERSION_TARGET_H

#include <cstdint>
#include <string>

namespace sarek {

struct Target {
  enum class Kind : uint8_t { Cpu, Cuda };

  /// The CPU that this process runs on.
  static Target host();
  /// An NVIDIA GPU; 90 is compute capability 9.0.
  static Target cuda(unsigned computeCapability = 80, unsigned processors = 108);

  bool isGpu() const { return kind != Kind::Cpu; }

  Kind kind = Kind::Cpu;
  /// LLVM's name for the processor, and its features, such as `+avx2,+fma`.
  std::string chip, features;
  /// The widest access of one thread on a GPU; a vector register on the CPU.
  unsigned vectorBytes = 16;
  unsigned subgroupSize = 32;
  unsigned maxBlockThreads = 1024;
  uint64_t sharedBytes = 0;
  /// A GPU's multiprocessors. Nothing on the CPU depends on the number of cores.
  unsigned processors = 1;
};

} // namespace sarek

#endif // SAREK_CONVERSION_TARGET_H
