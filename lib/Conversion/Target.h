// What schedules and lowerings need to know about a device.
#ifndef SAREK_CONVERSION_TARGET_H
#define SAREK_CONVERSION_TARGET_H

#include <cstdint>
#include <string>
#include <string_view>

namespace sarek {

/// What a Vulkan device, or a language that shaders are exported to, may lack.
struct ShaderFeatures {
  /// Arithmetic on a type, and buffers of it.
  bool int8 = true, int16 = true, int64 = true, float16 = true, float64 = true;
  bool storage8 = true, storage16 = true;
  bool int64Atomics = true, sharedInt64Atomics = true;
  bool float32AtomicAdd = false, sharedFloat32AtomicAdd = false;
  bool float64AtomicAdd = false, sharedFloat64AtomicAdd = false;
  /// The sums of the float widths, such as `32 + 64`, at which a shader may ask for IEEE's special
  /// values and for rounding to nearest.
  unsigned preservedFloats = 0, nearestFloats = 0;
  unsigned pushConstantBytes = 128;
  unsigned maxBuffers = 32;
  /// Whether a kernel with more buffers may take their addresses as parameters.
  bool bufferAddresses = false;
  /// The iterations after which the driver leaves a thread's loops; 0 if it never does.
  uint32_t loopLimit = 0;
  /// Whether to hide from the driver the values that it may miscompile, which takes a parameter
  /// that exported shaders do not have.
  bool hidesValues = false;
};

struct Target {
  enum class Kind : uint8_t { Cpu, Cuda, Vulkan };

  /// The CPU that this process runs on.
  static Target host();
  static Target cpu(std::string chip, std::string features);
  /// An NVIDIA GPU; 90 is compute capability 9.0.
  static Target cuda(unsigned computeCapability = 80, unsigned processors = 108);
  /// A Vulkan device with every scalar type, and otherwise modest.
  static Target vulkan();

  bool isGpu() const { return kind != Kind::Cpu; }
  bool isVulkan() const { return kind == Kind::Vulkan; }
  /// Whether one of `features`, such as `+avx2`, is this one.
  bool has(std::string_view feature) const;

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
  /// Whether a block may spin until one with a lower id has done something.
  bool blocksMayWait = true;
  /// Of Vulkan only.
  ShaderFeatures shader;
};

} // namespace sarek

#endif // SAREK_CONVERSION_TARGET_H
