#include "Runtime/CPU/CpuDevice.h"

#include "Runtime/CPU/Host.h"
#include "Runtime/CPU/HostMemory.h"
#include "Runtime/CPU/Workers.h"
#include "Runtime/Call.h"
#include "Runtime/Fork.h"
#include "Runtime/Memory/ByteSize.h"

#include <algorithm>
#include <cstring>

namespace sarek::runtime {
namespace {

class CpuKernel final : public LoadedKernel {
public:
  CpuKernel(SarekTask task, Workers &workers) : task(task), workers(workers) {}

  Result<> launch(const Grid &grid, std::span<const uint64_t> arguments) override {
    SarekCall &call = SarekCall::current();
    workers.run(task, grid[0], SarekTaskOrder(grid[1]), arguments.data(), call.cpuErrorWord,
                call.interrupt);
    return {};
  }

private:
  SarekTask task;
  Workers &workers;
};

/// A copy or, with no source, a clearing, as a task for each chunk.
struct Transfer {
  static constexpr uint64_t chunk = MiB;

  static void task(const uint64_t *arguments, SarekErrorWord *, int64_t number) {
    auto [to, from, bytes] = *reinterpret_cast<const Transfer *>(arguments);
    uint64_t offset = number * chunk;
    if (from)
      std::memcpy(to + offset, from + offset, std::min(chunk, bytes - offset));
    else
      std::memset(to + offset, 0, std::min(chunk, bytes - offset));
  }

  char *to;
  const char *from;
  uint64_t bytes;
};

class CpuDevice final : public Device {
public:
  explicit CpuDevice(const DeviceInfo &info)
      : Device(info), memory(info.memoryBytes), workers(info.processorCount) {}

  Result<SarekBuffer *> allocate(uint64_t bytes, uint32_t flags) override {
    SarekBuffer *buffer = allocateFrom(pool, bytes);
    if (!buffer)
      return outOfMemory(bytes);
    if (flags & SarekZeroed)
      transfer(buffer->block.address, nullptr, bytes);
    return buffer;
  }

  Result<> read(void *host, const void *device, uint64_t bytes) override {
    transfer(host, device, bytes);
    return {};
  }

  Result<> write(void *device, const void *host, uint64_t bytes) override {
    transfer(device, host, bytes);
    return {};
  }

  Result<> copy(void *to, const void *from, uint64_t bytes) override {
    return write(to, from, bytes);
  }

  Result<std::unique_ptr<LoadedKernel>> load(const KernelCode &code) override {
    const SarekTask *task = std::get_if<SarekTask>(&code);
    if (!task)
      return Error{"the kernel was not compiled for the CPU"};
    return {std::make_unique<CpuKernel>(*task, workers)};
  }

  Result<> finish() override { return {}; }

  bool hasFailedCheck() const override { return SarekCall::current().cpuErrorWord.failed != 0; }

  Result<SarekFailure> takeFailedCheck() override {
    SarekCall &call = SarekCall::current();
    call.cpuErrorWord.failed = 0;
    return std::exchange(call.cpuFailure, {});
  }

  uint64_t reservedBytes() const override { return pool.reservedBytes(); }

private:
  void transfer(void *to, const void *from, uint64_t bytes) {
    Transfer work = {static_cast<char *>(to), static_cast<const char *>(from), bytes};
    auto chunks = static_cast<int64_t>(roundUp(bytes, Transfer::chunk) / Transfer::chunk);
    SarekErrorWord neverSet = {};
    Interrupt never;
    workers.run(Transfer::task, chunks, SarekInAnyOrder, reinterpret_cast<const uint64_t *>(&work),
                neverSet, never);
  }

  HostMemory memory;
  MemoryPool pool{memory, &hostPoolMutex()};
  Workers workers;
};

} // namespace

DeviceInfo describeCpu(unsigned threads) {
  if (threads == 0)
    threads = hostCoreCount();
  uint64_t memoryBytes = hostMemoryBytes();
  return {.kind = DeviceKind::Cpu,
          .name = "cpu",
          .description = hostProcessorName() + ", " + std::to_string(threads) +
                         (threads == 1 ? " thread, " : " threads, ") + formatBytes(memoryBytes),
          .processorCount = threads,
          .memoryBytes = memoryBytes};
}

Result<std::unique_ptr<Device>> openCpuDevice(unsigned threads) {
  // oneTBB ends the process if the system refuses it a thread.
  unsigned limit = std::max(1024U, hostCoreCount());
  if (threads > limit)
    return Error{std::to_string(threads) + " threads is more than the limit of " +
                 std::to_string(limit)};
  return {std::make_unique<CpuDevice>(describeCpu(threads))};
}

} // namespace sarek::runtime
