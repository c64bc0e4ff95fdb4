/* A libvulkan.so.1 that passes calls on to the real one, $MOCK_LOADER, and makes its device look
 * like an integrated GPU with the trait $MOCK_TRAIT. */
#define VK_NO_PROTOTYPES
#include <vulkan/vulkan_core.h>

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static VkInstance instance;

static bool has(const char *trait) { return strcmp(getenv("MOCK_TRAIT"), trait) == 0; }

static PFN_vkVoidFunction findReal(VkInstance owner, const char *name) {
  void *loader = dlopen(getenv("MOCK_LOADER"), RTLD_NOW | RTLD_DEEPBIND);
  return ((PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr"))(owner, name);
}

#define REAL(function) ((PFN_vk##function)findReal(instance, "vk" #function))

static void *findPart(void *chain, VkStructureType type) {
  VkBaseOutStructure *part = chain;
  while (part && part->sType != type)
    part = part->pNext;
  return part;
}

static VkResult mockEnumeratePhysicalDevices(VkInstance owner, uint32_t *count,
                                             VkPhysicalDevice *gpus) {
  if (has("vanishes") && gpus)
    return VK_ERROR_INITIALIZATION_FAILED;
  return REAL(EnumeratePhysicalDevices)(owner, count, gpus);
}

static VkResult mockEnumerateDeviceExtensionProperties(VkPhysicalDevice gpu, const char *layer,
                                                       uint32_t *count,
                                                       VkExtensionProperties *extensions) {
  VkResult result = REAL(EnumerateDeviceExtensionProperties)(gpu, layer, count, extensions);
  for (uint32_t i = 0; has("loose-subgroups") && extensions && i < *count; ++i)
    if (strcmp(extensions[i].extensionName, VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME) == 0)
      extensions[i].extensionName[0] = '\0';
  return result;
}

static void mockGetPhysicalDeviceProperties(VkPhysicalDevice gpu,
                                            VkPhysicalDeviceProperties *properties) {
  REAL(GetPhysicalDeviceProperties)(gpu, properties);
  properties->deviceType = VK_PHYSICAL_DEVICE_TYPE_INTEGRATED_GPU;
  if (has("vulkan-1.0"))
    properties->apiVersion = VK_API_VERSION_1_0;
}

static void mockGetPhysicalDeviceProperties2(VkPhysicalDevice gpu,
                                             VkPhysicalDeviceProperties2 *all) {
  REAL(GetPhysicalDeviceProperties2)(gpu, all);
  VkPhysicalDeviceSubgroupProperties *subgroups =
      findPart(all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES);
  VkPhysicalDeviceFloatControlsProperties *floats =
      findPart(all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES);
  /* As Intel's do, it states the widest subgroups that it has, and uses narrower ones. */
  if (has("loose-subgroups"))
    subgroups->subgroupSize *= 2;
  if (has("tied-rounding") && floats) {
    floats->roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE;
    floats->shaderRoundingModeRTEFloat64 = VK_FALSE;
  }
}

static void mockGetPhysicalDeviceFeatures2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2 *all) {
  REAL(GetPhysicalDeviceFeatures2)(gpu, all);
  if (has("no-int64"))
    all->features.shaderInt64 = VK_FALSE;
}

/* The first type is local, and its heap is small. A second, which is not local, stands for it. */
static void mockGetPhysicalDeviceMemoryProperties(VkPhysicalDevice gpu,
                                                  VkPhysicalDeviceMemoryProperties *memory) {
  REAL(GetPhysicalDeviceMemoryProperties)(gpu, memory);
  if (!has("small-local-heap"))
    return;
  memory->memoryTypeCount = memory->memoryHeapCount = 2;
  memory->memoryHeaps[1] = (VkMemoryHeap){memory->memoryHeaps[0].size, 0};
  memory->memoryHeaps[0].size = 1 << 20;
  memory->memoryTypes[1] =
      (VkMemoryType){VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT, 1};
}

static void mockGetBufferMemoryRequirements(VkDevice device, VkBuffer buffer,
                                            VkMemoryRequirements *needs) {
  REAL(GetBufferMemoryRequirements)(device, buffer, needs);
  if (has("small-local-heap"))
    needs->memoryTypeBits = 3;
}

static VkResult mockAllocateMemory(VkDevice device, const VkMemoryAllocateInfo *wanted,
                                   const VkAllocationCallbacks *allocator, VkDeviceMemory *memory) {
  VkMemoryAllocateInfo request = *wanted;
  if (has("small-local-heap"))
    request.memoryTypeIndex = 0;
  memset(memory, 0xdd, sizeof(VkDeviceMemory));
  if (has("little-memory") && request.allocationSize > 16 << 20)
    return VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return REAL(AllocateMemory)(device, &request, allocator, memory);
}

static VkResult mockCreateFence(VkDevice device, const VkFenceCreateInfo *info,
                                const VkAllocationCallbacks *allocator, VkFence *fence) {
  memset(fence, 0xdd, sizeof(VkFence));
  if (has("no-fences"))
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  return REAL(CreateFence)(device, info, allocator, fence);
}

static VkResult mockCreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                       const VkAllocationCallbacks *allocator,
                                       VkShaderModule *module) {
  enum { OpExecutionMode = 16, RoundingModeRTE = 4462 };
  const uint32_t *end = info->pCode + info->codeSize / 4;
  for (const uint32_t *op = info->pCode + 5; has("tied-rounding") && op < end; op += *op >> 16)
    if ((*op & 0xffff) == OpExecutionMode && op[2] == RoundingModeRTE)
      return VK_ERROR_UNKNOWN;
  return REAL(CreateShaderModule)(device, info, allocator, module);
}

static PFN_vkVoidFunction findMock(const char *name);

static PFN_vkVoidFunction mockGetDeviceProcAddr(VkDevice device, const char *name) {
  return findMock(name) ? findMock(name) : REAL(GetDeviceProcAddr)(device, name);
}

static PFN_vkVoidFunction findMock(const char *name) {
#define MOCK(function)                                                                             \
  if (strcmp(name, "vk" #function) == 0)                                                           \
  return (PFN_vkVoidFunction)mock##function
  MOCK(EnumeratePhysicalDevices);
  MOCK(EnumerateDeviceExtensionProperties);
  MOCK(GetPhysicalDeviceProperties);
  MOCK(GetPhysicalDeviceProperties2);
  MOCK(GetPhysicalDeviceFeatures2);
  MOCK(GetPhysicalDeviceMemoryProperties);
  MOCK(GetBufferMemoryRequirements);
  MOCK(AllocateMemory);
  MOCK(CreateFence);
  MOCK(CreateShaderModule);
  MOCK(GetDeviceProcAddr);
  return NULL;
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance owner, const char *name) {
  if (has("old-loader") && strcmp(name, "vkGetPhysicalDeviceFeatures2") == 0)
    return NULL;
  if (owner)
    instance = owner;
  return findMock(name) ? findMock(name) : findReal(owner, name);
}
