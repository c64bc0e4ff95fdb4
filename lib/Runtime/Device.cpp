#include "Runtime/Device.h"

#include "Runtime/CPU/CpuDevice.h"
#include "Runtime/CUDA/CudaDevice.h"
#include "Runtime/Fork.h"
#include "Runtime/Memory/Allocation.h"
#include "Runtime/Memory/ByteSize.h"
#include "Runtime/Vulkan/VulkanDevice.h"

#include <algorithm>
#include <charconv>
#include <chrono>

namespace sarek::runtime {

static Result<char *> addressWithin(const Buffer &buffer, uint64_t offset, uint64_t bytes,
                                    const std::string &verb, const char *preposition) {
  uint64_t size = buffer.get()->bytes;
  if (offset <= size && bytes <= size - offset)
    return buffer.get()->block.address + offset;
  return Error{"cannot " + verb + " " + std::to_string(bytes) + " bytes " +
                   (offset ? "at offset " + std::to_string(offset) + " " : "") + preposition +
                   " a buffer of " + std::to_string(size),
               ErrorKind::Value};
}

Result<Buffer> Device::handOut(Result<SarekBuffer *> allocated) {
  if (!allocated)
    return allocated.error();
  publish(**allocated);
  return Buffer(*allocated);
}

Result<Buffer> Device::create(uint64_t bytes, bool zeroed) {
  return inTurn([&] { return handOut(allocate(bytes, zeroed ? uint32_t{SarekZeroed} : 0)); });
}

Result<Buffer> Device::upload(std::span<const char> host) {
  Result<Buffer> buffer = create(host.size());
  if (Result<> written = buffer ? overwrite(*buffer, 0, host) : buffer.error(); !written)
    return written.error();
  return buffer;
}

Result<Buffer> Device::duplicate(const Buffer &source, uint64_t bytes) {
  Result<Buffer> buffer = create(bytes);
  if (!buffer)
    return buffer;
  Result<> copied =
      inTurn([&] { return copy(sarekAddress(buffer->get()), sarekAddress(source.get()), bytes); });
  return copied ? buffer : copied.error();
}

Result<Buffer> Device::wrap(void *address, uint64_t bytes, Release release) {
  if (isLost())
    return lostToFork();
  if (properties.kind == DeviceKind::Vulkan)
    return Error{properties.name + " cannot use memory that it did not allocate"};
  return handOut(new SarekBuffer{
      .block = {static_cast<char *>(address), bytes}, .bytes = bytes, .release = release});
}

Result<> Device::download(std::span<char> host, const Buffer &buffer, uint64_t offset) {
  Result<char *> address = addressWithin(buffer, offset, host.size(), "read", "from");
  if (!address)
    return address.error();
  return inTurn([&] { return read(host.data(), *address, host.size()); });
}

Result<> Device::overwrite(const Buffer &buffer, uint64_t offset, std::span<const char> host) {
  Result<char *> address = addressWithin(buffer, offset, host.size(), "write", "to");
  if (!address)
    return address.error();
  return inTurn([&] {
    Result<> written = write(*address, host.data(), host.size());
    return written ? finish() : written;
  });
}

Result<> Device::synchronize() {
  return inTurn([&] { return finish(); });
}

Result<> Device::order(Order order, void *stream) {
  // 0 and 1 both name the stream that a CUDA device works in.
  if (reinterpret_cast<uintptr_t>(stream) <= 1 && !isLost())
    return {};
  return inTurn([&] { return orderStreams(order, stream); });
}

Result<> Device::exportBuffer(const Buffer &buffer, void *stream) {
  for (SarekBuffer *owner = buffer.get(); owner; owner = owner->parent.get())
    owner->isExported = true;
  return order(Order::BeforeStream, stream);
}

Result<> Device::copy(void *to, const void *from, uint64_t bytes) {
  std::vector<char> piece(std::min(bytes, 16 * MiB));
  for (uint64_t offset = 0; offset < bytes; offset += piece.size()) {
    piece.resize(std::min(piece.size(), bytes - offset));
    Result<> done = read(piece.data(), static_cast<const char *>(from) + offset, piece.size());
    if (done)
      done = write(static_cast<char *>(to) + offset, piece.data(), piece.size());
    if (!done)
      return done;
  }
  return {};
}

Result<double> Device::time(const std::function<Result<>()> &enqueue) {
  Result<> done = finish();
  auto start = std::chrono::steady_clock::now();
  if (done)
    done = enqueue();
  if (done)
    done = finish();
  if (!done)
    return done.error();
  return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start)
      .count();
}

void Device::publish(SarekBuffer &buffer) {
  buffer.device = this;
  buffer.keptAlive = weak_from_this().lock();
}

void Device::retire(SarekBuffer *buffer) {
  std::shared_ptr<Device> self = std::move(buffer->keptAlive);
  if (properties.kind == DeviceKind::Cpu) {
    Release release = buffer->release;
    destroy(buffer);
    if (release.function)
      release.function(release.context);
    return;
  }
  if (isLost())
    return;
  {
    std::lock_guard locked(retiredGuard);
    retired.push_back(buffer);
    hasRetired = true;
  }
  if (tryTurn())
    endTurn();
}

void Device::reclaim(std::span<SarekBuffer *const> buffers, std::vector<Release> &) {
  std::ranges::for_each(buffers, destroy);
}

bool Device::tryTurn() {
  bool taken = turn.try_lock();
  if (taken)
    ++turnDepth;
  return taken;
}

void Device::endTurn() {
  if (turnDepth > 1) {
    --turnDepth;
    return turn.unlock();
  }
  std::vector<Release> due;
  do {
    if (hasRetired) {
      std::lock_guard locked(retiredGuard);
      std::swap(retired, reclaiming);
      hasRetired = false;
    }
    reclaim(reclaiming, due);
    reclaiming.clear();
    --turnDepth;
    turn.unlock();
  } while (hasRetired && tryTurn());
  for (Release release : due)
    release.function(release.context);
}

constexpr const char *forkAdvice =
    "a GPU cannot be used after a fork, once the parent has opened or listed one; start the "
    "process afresh (in Python, with the 'spawn' method), or use the CPU";

bool Device::isLost() const {
  return properties.kind != DeviceKind::Cpu && isLostToFork(Service::GpuDrivers);
}

Error Device::lostToFork() const {
  return {"cannot use device '" + properties.name + "': " + forkAdvice};
}

std::shared_ptr<Device> share(std::unique_ptr<Device> device) {
  return {device.release(), [](Device *unused) {
            if (unused->isLost())
              return;
            (void)unused->synchronize();
            delete unused;
          }};
}

Error Device::outOfMemory(uint64_t bytes) const {
  if (bytes == UINT64_MAX)
    return {"out of memory: the array's size in bytes does not fit in 64 bits", ErrorKind::Memory};
  return {"out of memory: cannot allocate " + std::to_string(bytes) + " bytes (" +
              formatBytes(bytes) + ") on " + properties.name + ", which has " +
              formatBytes(properties.memoryBytes) + ", with " + formatBytes(reservedBytes()) +
              " already allocated",
          ErrorKind::Memory};
}

/// The N of "KIND:N", or 0 for "KIND".
static std::optional<unsigned> ordinalOf(std::string_view name, std::string_view kind) {
  if (name == kind)
    return 0;
  if (!name.starts_with(kind) || name[kind.size()] != ':')
    return std::nullopt;
  unsigned ordinal = 0;
  const char *end = name.data() + name.size();
  auto [stop, error] = std::from_chars(name.data() + kind.size() + 1, end, ordinal);
  if (error != std::errc() || stop != end)
    return std::nullopt;
  return ordinal;
}

static std::string bestDevice() {
  if (isLostToFork(Service::GpuDrivers))
    return "cpu";
  if (std::vector<DeviceInfo> gpus = listCudaDevices(); !gpus.empty())
    return gpus.front().name;
  // Every kernel has 64-bit indices, and most have blocks of 256 threads.
  for (const DeviceInfo &gpu : listVulkanDevices())
    if (gpu.vulkan.isHardware && gpu.vulkan.int64 && gpu.vulkan.maxBlockThreads >= 256)
      return gpu.name;
  return "cpu";
}

Result<std::unique_ptr<Device>> openDevice(std::string_view name, unsigned threads) {
  ForkDelay delay;
  if (name != "cpu")
    noteStarted(Service::GpuDrivers);
  std::string best;
  if (name == "auto")
    name = best = bestDevice();

  Result<std::unique_ptr<Device>> device;
  if (name == "cpu")
    device = openCpuDevice(threads);
  else if (isLostToFork(Service::GpuDrivers) &&
           (ordinalOf(name, "cuda") || ordinalOf(name, "vulkan")))
    device = Error{forkAdvice};
  else if (std::optional<unsigned> ordinal = ordinalOf(name, "cuda"))
    device = openCudaDevice(*ordinal);
  else if ((ordinal = ordinalOf(name, "vulkan")))
    device = openVulkanDevice(*ordinal);
  else
    return Error{"unknown device '" + std::string(name) +
                     "'; expected auto, cpu, cuda, cuda:N, vulkan or vulkan:N",
                 ErrorKind::Value};

  if (!device)
    return Error{"cannot use device '" + std::string(name) + "': " + device.error().message};
  return device;
}

std::vector<DeviceInfo> listDevices() {
  if (isLostToFork(Service::GpuDrivers))
    return {describeCpu(0)};
  ForkDelay delay;
  noteStarted(Service::GpuDrivers);
  std::vector<DeviceInfo> devices = listCudaDevices();
  for (DeviceInfo &info : listVulkanDevices())
    devices.push_back(std::move(info));
  devices.push_back(describeCpu(0));
  return devices;
}

} // namespace sarek::runtime
