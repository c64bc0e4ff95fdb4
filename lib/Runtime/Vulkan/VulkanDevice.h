// Any vendor's GPU, through Vulkan 1.1.
#ifndef SAREK_RUNTIME_VULKAN_VULKANDEVICE_H
#define SAREK_RUNTIME_VULKAN_VULKANDEVICE_H

#include "Runtime/Device.h"

namespace sarek::runtime {

/// Hardware first. It is empty if there is no loader or no driver.
std::vector<DeviceInfo> listVulkanDevices();
Result<std::unique_ptr<Device>> openVulkanDevice(unsigned ordinal);

} // namespace sarek::runtime

#endif // SAREK_RUNTIME_VULKAN_VULKANDEVICE_H
