// A compute pipeline, and how a launch's slots become its bindings and parameters.
#ifndef SAREK_RUNTIME_VULKAN_VULKANKERNEL_H
#define SAREK_RUNTIME_VULKAN_VULKANKERNEL_H

#include "Runtime/Vulkan/VulkanMemory.h"

namespace sarek::runtime::vulkan {

/// What the kernels of one device share.
struct KernelEnvironment {
  const Context &vk;
  Queue &queue;
  VulkanMemory &memory;
  const void *errorWord;
  const void *failure;
};

Result<std::unique_ptr<LoadedKernel>> loadKernel(const SpirvKernel &code,
                                                 const KernelEnvironment &environment);

} // namespace sarek::runtime::vulkan

#endif // SAREK_RUNTIME_VULKAN_VULKANKERNEL_H
