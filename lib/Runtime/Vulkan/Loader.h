// Vulkan's functions. The loader is opened at run time, so that one build works with or without it.
#ifndef SAREK_RUNTIME_VULKAN_LOADER_H
#define SAREK_RUNTIME_VULKAN_LOADER_H

#include "Runtime/Result.h"

#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

// clang-format off
#define SAREK_VULKAN_INSTANCE_FUNCTIONS(X) \
  X(vkEnumeratePhysicalDevices) X(vkEnumerateDeviceExtensionProperties) \
  X(vkGetPhysicalDeviceFeatures2) X(vkGetPhysicalDeviceProperties2) \
  X(vkGetPhysicalDeviceMemoryProperties) X(vkGetPhysicalDeviceQueueFamilyProperties) \
  X(vkGetPhysicalDeviceProperties) X(vkCreateDevice) X(vkGetDeviceProcAddr)

#define SAREK_VULKAN_DEVICE_FUNCTIONS(X) \
  X(vkDestroyDevice) X(vkDeviceWaitIdle) X(vkGetDeviceQueue) X(vkQueueSubmit) \
  X(vkCreateFence) X(vkDestroyFence) X(vkResetFences) X(vkGetFenceStatus) X(vkWaitForFences) \
  X(vkAllocateMemory) X(vkFreeMemory) X(vkMapMemory) \
  X(vkCreateBuffer) X(vkDestroyBuffer) X(vkGetBufferMemoryRequirements) X(vkBindBufferMemory) \
  X(vkGetBufferDeviceAddressKHR) \
  X(vkCreateCommandPool) X(vkDestroyCommandPool) X(vkResetCommandPool) \
  X(vkAllocateCommandBuffers) X(vkBeginCommandBuffer) X(vkEndCommandBuffer) \
  X(vkCreateDescriptorPool) X(vkDestroyDescriptorPool) X(vkResetDescriptorPool) \
  X(vkAllocateDescriptorSets) X(vkUpdateDescriptorSets) \
  X(vkCreateDescriptorSetLayout) X(vkDestroyDescriptorSetLayout) \
  X(vkCreatePipelineLayout) X(vkDestroyPipelineLayout) \
  X(vkCreateShaderModule) X(vkDestroyShaderModule) \
  X(vkCreatePipelineCache) X(vkDestroyPipelineCache) \
  X(vkCreateComputePipelines) X(vkDestroyPipeline) \
  X(vkCreateQueryPool) X(vkDestroyQueryPool) X(vkGetQueryPoolResults) \
  X(vkCmdResetQueryPool) X(vkCmdWriteTimestamp) \
  X(vkCmdPipelineBarrier) X(vkCmdCopyBuffer) X(vkCmdFillBuffer) \
  X(vkCmdBindPipeline) X(vkCmdBindDescriptorSets) X(vkCmdPushConstants) X(vkCmdDispatch)
// clang-format on

#define SAREK_VULKAN_DECLARE(name) PFN_##name name = nullptr;

namespace sarek::runtime::vulkan {

/// "cannot ACTION: " and what `result` means.
Error describe(VkResult result, const char *action);

inline Result<> check(VkResult result, const char *action) {
  return result == VK_SUCCESS ? Result<>() : describe(result, action);
}

/// The process's one instance. If $SAREK_VULKAN_VALIDATE is 1 it has the validation layers, which
/// also run spirv-val on each module, and their first complaint ends the process.
struct Instance {
  /// The instance, or why there is none.
  static Result<const Instance *> get();

  VkInstance handle = VK_NULL_HANDLE;
  SAREK_VULKAN_INSTANCE_FUNCTIONS(SAREK_VULKAN_DECLARE)
};

} // namespace sarek::runtime::vulkan

#endif // SAREK_RUNTIME_VULKAN_LOADER_H
