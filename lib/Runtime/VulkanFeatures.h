// What kernels may use on a Vulkan device.
#ifndef SAREK_RUNTIME_VULKANFEATURES_H
#define SAREK_RUNTIME_VULKANFEATURES_H

#include <array>
#include <cstdint>

namespace sarek::runtime {

/// Whatever is true here is enabled on the open device. The defaults are what Vulkan 1.1 promises.
struct VulkanFeatures {
  /// The execution modes of SPV_KHR_float_controls that one width of float takes.
  struct FloatControls {
    bool preservesSpecials = false; // SignedZeroInfNanPreserve
    bool roundsToEven = false;
  };
  /// The atomics on one type, in one kind of memory.
  struct Atomics {
    bool buffer = false;
    bool shared = false;
  };

  /// False for a driver that runs on the CPU.
  bool isHardware = true;

  bool int8 = false, int16 = false, int64 = false, float16 = false, float64 = false;
  /// In storage buffers. Push constants hold only 32- and 64-bit members.
  bool storage8 = false, storage16 = false;
  Atomics int64Atomics, float32AtomicAdd, float64AtomicAdd;
  FloatControls controls16, controls32, controls64;

  /// The size that a kernel gets by asking for it, or 0 if the driver keeps to no one size.
  unsigned subgroupSize = 0;
  bool subgroupVote = false, subgroupBallot = false, subgroupArithmetic = false;
  bool subgroupShuffle = false, subgroupShuffleRelative = false;

  unsigned maxBlockThreads = 128;
  std::array<unsigned, 3> maxBlock = {128, 128, 64};
  uint32_t sharedBytes = 16384;
  uint32_t pushConstantBytes = 128;
  uint32_t maxBindings = 4;
  /// Whether a kernel with more buffers than that may reach them by their addresses.
  bool bufferAddresses = false;
  uint64_t maxBindingBytes = uint64_t{1} << 27;
  /// The iterations, over all its loops, after which the driver makes a thread leave each loop. It
  /// is 0 if there is no such limit, and known only once the device is open.
  uint32_t loopIterationLimit = 0;
};

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_VULKANFEATURES_H
