#include "Runtime/Device.h"

#include "Runtime/CPU/CpuDevice.h"
#include "Runtime/CUDA/CudaDevice.h"
#include "Runtime/Memory/Allocation.h"
#include "Runtime/Memory/ByteSize.h"
#include "Runtime/Vulkan/VulkanDevice.h"

#include <charconv>

namespace sarek::runtime {

Result<Buffer> Device::upload(std::span<const char> host) {
  Result<SarekBuffer *> allocated = allocate(host.size(), 0);
  if (!allocated)
    return allocated.error();
  Buffer buffer(*allocated);
  if (Result<> written = write(buffer.get()->block.address, host.data(), host.size()); !written)
    return written.error();
  if (Result<> finished = finish(); !finished)
    return finished.error();
  return buffer;
}

Result<> Device::download(std::span<char> host, const Buffer &buffer) {
  if (host.size() > buffer.get()->bytes)
    return Error{"cannot read " + std::to_string(host.size()) + " bytes from a buffer of " +
                 std::to_string(buffer.get()->bytes)};
  return read(host.data(), buffer.get()->block.address, host.size());
}

Error Device::outOfMemory(uint64_t bytes) const {
  if (bytes == UINT64_MAX)
    return {"out of memory: the array's size in bytes does not fit in 64 bits"};
  return {"out of memory: cannot allocate " + std::to_string(bytes) + " bytes (" +
          formatBytes(bytes) + ") on " + properties.name + ", which has " +
          formatBytes(properties.memoryBytes) + ", with " + formatBytes(reservedBytes()) +
          " already allocated"};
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

static std::string_view bestDevice() {
  if (!listCudaDevices().empty())
    return "cuda";
  std::vector<DeviceInfo> others = listVulkanDevices();
  return !others.empty() && others.front().vulkan.isHardware ? "vulkan" : "cpu";
}

Result<std::unique_ptr<Device>> openDevice(std::string_view name, unsigned threads) {
  if (name == "auto")
    name = bestDevice();

  Result<std::unique_ptr<Device>> device;
  if (name == "cpu")
    device = openCpuDevice(threads);
  else if (std::optional<unsigned> ordinal = ordinalOf(name, "cuda"))
    device = openCudaDevice(*ordinal);
  else if ((ordinal = ordinalOf(name, "vulkan")))
    device = openVulkanDevice(*ordinal);
  else
    return Error{"unknown device '" + std::string(name) + "'"};

  if (!device)
    return Error{"cannot use device '" + std::string(name) + "': " + device.error().message};
  return device;
}

std::vector<DeviceInfo> listDevices() {
  std::vector<DeviceInfo> devices = listCudaDevices();
  for (DeviceInfo &info : listVulkanDevices())
    devices.push_back(std::move(info));
  devices.push_back(describeCpu(0));
  return devices;
}

} // namespace sarek::runtime
