// A processor and its memory.
#ifndef SAREK_RUNTIME_DEVICE_H
#define SAREK_RUNTIME_DEVICE_H

#include "Runtime/Buffer.h"
#include "Runtime/Kernel.h"
#include "Runtime/VulkanFeatures.h"

#include <memory>
#include <string_view>
#include <vector>

namespace sarek::runtime {

enum class DeviceKind { Cpu, Cuda, Vulkan };

struct DeviceInfo {
  DeviceKind kind = DeviceKind::Cpu;
  /// As openDevice takes it: "cpu", "cuda:0" or "vulkan:0".
  std::string name;
  /// For people: "NVIDIA H100 80GB HBM3, sm_90, 132 multiprocessors, 79.2 GiB".
  std::string description;
  /// 90 for sm_90; 0 on other kinds of device.
  unsigned computeCapability = 0;
  /// Multiprocessors on a GPU (an estimate, where Vulkan does not tell), threads on the CPU.
  unsigned processorCount = 0;
  uint64_t memoryBytes = 0;
  VulkanFeatures vulkan = {};
};

/// Does its work in the order that it is asked. One thread at a time may use a device, along with
/// its buffers and programs, which must not outlive it.
class Device {
public:
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;
  virtual ~Device() = default;

  const DeviceInfo &info() const { return properties; }

  /// A new buffer that holds a copy of `host`.
  Result<Buffer> upload(std::span<const char> host);
  /// Fills `host` from the start of `buffer`.
  Result<> download(std::span<char> host, const Buffer &buffer);

  // What follows is for running programs, and is what each kind of device implements.

  /// Returns one reference. `flags` are SarekAllocationFlags.
  virtual Result<SarekBuffer *> allocate(uint64_t bytes, uint32_t flags) = 0;
  /// Waits for all earlier work.
  virtual Result<> read(void *host, const void *device, uint64_t bytes) = 0;
  /// `host` may be reused as soon as this returns.
  virtual Result<> write(void *device, const void *host, uint64_t bytes) = 0;
  virtual Result<std::unique_ptr<LoadedKernel>> load(const KernelCode &code) = 0;
  /// Waits for all earlier work.
  virtual Result<> finish() = 0;

  /// Whether a kernel is known to have failed a check. It does not wait, and so is the last word
  /// only after finish().
  virtual bool hasFailedCheck() const = 0;
  /// After finish(), gives the failed check and forgets it.
  virtual Result<SarekFailure> takeFailedCheck() = 0;

  /// The memory taken from the system, whether in use or pooled.
  virtual uint64_t reservedBytes() const = 0;

protected:
  explicit Device(DeviceInfo info) : properties(std::move(info)) {}

  Error outOfMemory(uint64_t bytes) const;

  DeviceInfo properties;
};

/// Opens "cpu", "cuda[:N]", "vulkan[:N]" or "auto", which is the first CUDA device, else a hardware
/// Vulkan device, else the CPU. The CPU uses `threads` threads; 0 means one for each core.
Result<std::unique_ptr<Device>> openDevice(std::string_view name, unsigned threads = 0);

/// The CUDA devices, the Vulkan devices, then the CPU.
std::vector<DeviceInfo> listDevices();

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_DEVICE_H
