// A processor and its memory.
#ifndef SAREK_RUNTIME_DEVICE_H
#define SAREK_RUNTIME_DEVICE_H

#include "Runtime/Buffer.h"
#include "Runtime/Kernel.h"
#include "Runtime/VulkanFeatures.h"

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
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

/// Does its work in the order that it is asked. Several threads may use one at once: on the CPU
/// they run side by side, and on a GPU they take turns.
///
/// Its buffers and programs keep it alive if it is held by `share`, and must not outlive it if not.
class Device : public std::enable_shared_from_this<Device> {
public:
  Device(const Device &) = delete;
  Device &operator=(const Device &) = delete;
  virtual ~Device() = default;

  const DeviceInfo &info() const { return properties; }

  Result<Buffer> create(uint64_t bytes, bool zeroed = false);
  /// A new buffer that holds a copy of `host`.
  Result<Buffer> upload(std::span<const char> host);
  /// A new buffer that holds a copy of the first `bytes` of `source`.
  Result<Buffer> duplicate(const Buffer &source, uint64_t bytes);
  /// The caller's own memory, as a buffer. `release` is called, with no lock held, once that has no
  /// references and the device is done with it.
  Result<Buffer> wrap(void *address, uint64_t bytes, Release release = {});

  /// Fills `host` from `buffer`.
  Result<> download(std::span<char> host, const Buffer &buffer, uint64_t offset = 0);
  Result<> overwrite(const Buffer &buffer, uint64_t offset, std::span<const char> host);
  Result<> synchronize();

  /// Puts the device's work so far before a CUDA stream's later work, or the other way round.
  enum class Order : uint8_t { BeforeStream, AfterStream };
  Result<> order(Order order, void *stream);
  /// Lets any stream use `buffer`, starting with this one.
  Result<> exportBuffer(const Buffer &buffer, void *stream);

  /// Calls `work`, which gives a Result, while no other thread is using the GPU.
  template <typename Work>
  auto inTurn(Work work) -> decltype(work()) {
    if (properties.kind == DeviceKind::Cpu)
      return work();
    if (isLost())
      return lostToFork();
    turn.lock();
    ++turnDepth;
    auto result = work();
    endTurn();
    return result;
  }

  /// Marks a buffer as one that a caller holds. Its last release is then `retire`.
  void publish(SarekBuffer &buffer);
  void retire(SarekBuffer *buffer);

  // What follows is for running programs, and is what each kind of device implements. It is called
  // within a turn.

  /// Returns one reference. `flags` are SarekAllocationFlags.
  virtual Result<SarekBuffer *> allocate(uint64_t bytes, uint32_t flags) = 0;
  /// Waits for all earlier work.
  virtual Result<> read(void *host, const void *device, uint64_t bytes) = 0;
  /// `host` may be reused as soon as this returns.
  virtual Result<> write(void *device, const void *host, uint64_t bytes) = 0;
  virtual Result<> copy(void *to, const void *from, uint64_t bytes);
  virtual Result<std::unique_ptr<LoadedKernel>> load(const KernelCode &code) = 0;
  /// Waits for all earlier work.
  virtual Result<> finish() = 0;
  /// Calls `enqueue`, waits for the work that it adds, and gives the milliseconds which that took.
  /// A GPU uses its own clock.
  virtual Result<double> time(const std::function<Result<>()> &enqueue);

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

  virtual Result<> orderStreams(Order order, void *stream) { return {}; }
  /// Frees buffers that have no references left, and adds the releases that may be called to `due`.
  virtual void reclaim(std::span<SarekBuffer *const> buffers, std::vector<Release> &due);

  DeviceInfo properties;

private:
  friend std::shared_ptr<Device> share(std::unique_ptr<Device> device);

  bool isLost() const;
  Error lostToFork() const;
  Result<Buffer> handOut(Result<SarekBuffer *> allocated);
  bool tryTurn();
  void endTurn();

  std::recursive_mutex turn;
  unsigned turnDepth = 0;
  /// Buffers wait in `retired` for the end of a turn, so that dropping one never waits for a run.
  std::mutex retiredGuard;
  std::vector<SarekBuffer *> retired, reclaiming;
  std::atomic<bool> hasRetired = false;
};

std::shared_ptr<Device> share(std::unique_ptr<Device> device);

/// Opens "cpu", "cuda[:N]", "vulkan[:N]" or "auto", which is the first CUDA device, else a hardware
/// Vulkan device that can run most kernels, else the CPU. The CPU uses `threads` threads; 0 means
/// one for each core.
Result<std::unique_ptr<Device>> openDevice(std::string_view name, unsigned threads = 0);

/// The CUDA devices that are new enough, the Vulkan devices, then the CPU.
std::vector<DeviceInfo> listDevices();

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_DEVICE_H
