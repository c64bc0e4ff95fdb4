#include "Runtime/Vulkan/Gpu.h"

#include "Runtime/Memory/ByteSize.h"
#include "Runtime/Vulkan/Queue.h"

#include <algorithm>
#include <optional>
#include <set>

namespace sarek::runtime::vulkan {

/// Calls a function that gives a count when it has no array, and then fills one. The list may grow
/// in between. If the function fails, there are no items.
template <typename Item, typename Function>
static std::vector<Item> enumerate(Function function) {
  while (true) {
    uint32_t count = 0;
    if (function(&count, static_cast<Item *>(nullptr)) != VK_SUCCESS || count == 0)
      return {};
    std::vector<Item> items(count);
    if (VkResult result = function(&count, items.data()); result != VK_INCOMPLETE) {
      items.resize(result == VK_SUCCESS ? count : 0);
      return items;
    }
  }
}

namespace {

/// All that a device says of itself. Its parts point at one another, and the part for an extension
/// that the device lacks stays zero.
struct Survey {
  Survey(const Instance &vk, VkPhysicalDevice gpu);
  Survey(const Survey &) = delete;
  Survey &operator=(const Survey &) = delete;

  /// Those to enable.
  std::vector<const char *> extensions;

  VkPhysicalDeviceFeatures2 features = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
  VkPhysicalDevice16BitStorageFeatures storage16 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_16BIT_STORAGE_FEATURES};
  VkPhysicalDevice8BitStorageFeatures storage8 = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_8BIT_STORAGE_FEATURES};
  VkPhysicalDeviceShaderFloat16Int8Features smallTypes = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES};
  VkPhysicalDeviceShaderAtomicInt64Features int64Atomics = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_INT64_FEATURES};
  VkPhysicalDeviceShaderAtomicFloatFeaturesEXT floatAtomics = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT};
  VkPhysicalDeviceSubgroupSizeControlFeatures sizeControl = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_FEATURES};
  VkPhysicalDeviceBufferDeviceAddressFeatures addresses = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES};

  VkPhysicalDeviceProperties2 properties = {VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2};
  VkPhysicalDeviceSubgroupProperties subgroups = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
  VkPhysicalDeviceSubgroupSizeControlProperties subgroupSizes = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES};
  VkPhysicalDeviceMaintenance3Properties allocations = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES};
  VkPhysicalDeviceMaintenance4Properties buffers = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_4_PROPERTIES};
  VkPhysicalDeviceFloatControlsProperties floats = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES};
  VkPhysicalDeviceShaderSMBuiltinsPropertiesNV nvidia = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_SM_BUILTINS_PROPERTIES_NV};
  VkPhysicalDeviceShaderCorePropertiesAMD amd = {
      VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_CORE_PROPERTIES_AMD};
};

} // namespace

Survey::Survey(const Instance &vk, VkPhysicalDevice gpu) {
  std::set<std::string> offered;
  for (const auto &extension : enumerate<VkExtensionProperties>([&](auto *count, auto *items) {
         return vk.vkEnumerateDeviceExtensionProperties(gpu, nullptr, count, items);
       }))
    offered.insert(extension.extensionName);

  auto link = [](auto &head, auto &part) { part.pNext = std::exchange(head.pNext, &part); };
  auto use = [&](const char *extension, auto &head, auto &part) {
    if (!offered.contains(extension))
      return;
    extensions.push_back(extension);
    link(head, part);
  };
  link(features, storage16);
  link(properties, subgroups);
  link(properties, allocations);
  use(VK_KHR_8BIT_STORAGE_EXTENSION_NAME, features, storage8);
  use(VK_KHR_SHADER_FLOAT16_INT8_EXTENSION_NAME, features, smallTypes);
  use(VK_KHR_SHADER_ATOMIC_INT64_EXTENSION_NAME, features, int64Atomics);
  use(VK_EXT_SHADER_ATOMIC_FLOAT_EXTENSION_NAME, features, floatAtomics);
  use(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME, features, sizeControl);
  use(VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME, properties, floats);
  use(VK_NV_SHADER_SM_BUILTINS_EXTENSION_NAME, properties, nvidia);
  use(VK_AMD_SHADER_CORE_PROPERTIES_EXTENSION_NAME, properties, amd);
  if (offered.contains(VK_EXT_SUBGROUP_SIZE_CONTROL_EXTENSION_NAME))
    link(properties, subgroupSizes);
  if (offered.contains(VK_KHR_MAINTENANCE_4_EXTENSION_NAME))
    link(properties, buffers);
  // A driver that is built on another interface offers this, and it then has to be enabled.
  if (const char *subset = "VK_KHR_portability_subset"; offered.contains(subset))
    extensions.push_back(subset);

  vk.vkGetPhysicalDeviceProperties2(gpu, &properties);
  if (properties.properties.limits.maxPerStageDescriptorStorageBuffers < Queue::descriptorsPerBatch)
    use(VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME, features, addresses);
  vk.vkGetPhysicalDeviceFeatures2(gpu, &features);
  addresses.bufferDeviceAddressCaptureReplay = addresses.bufferDeviceAddressMultiDevice = false;
}

/// Where a driver ties the rounding of several widths together, a shader may ask for all or for
/// none.
static void tieRounding(VulkanFeatures &has, VkShaderFloatControlsIndependence independence) {
  bool &half = has.controls16.roundsToEven, &single = has.controls32.roundsToEven,
       &wide = has.controls64.roundsToEven;
  if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY)
    half = wide = half && wide;
  else if (independence == VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE)
    half = single = wide = half && single && wide;
}

static void readTypes(const Survey &survey, VulkanFeatures &has) {
  has.int8 = survey.smallTypes.shaderInt8;
  has.int16 = survey.features.features.shaderInt16;
  has.int64 = survey.features.features.shaderInt64;
  has.float16 = survey.smallTypes.shaderFloat16;
  has.float64 = survey.features.features.shaderFloat64;
  has.storage8 = survey.storage8.storageBuffer8BitAccess;
  has.storage16 = survey.storage16.storageBuffer16BitAccess;

  auto atomics = [](bool buffer, bool shared) { return VulkanFeatures::Atomics{buffer, shared}; };
  has.int64Atomics = atomics(survey.int64Atomics.shaderBufferInt64Atomics,
                             survey.int64Atomics.shaderSharedInt64Atomics);
  has.float32AtomicAdd = atomics(survey.floatAtomics.shaderBufferFloat32AtomicAdd,
                                 survey.floatAtomics.shaderSharedFloat32AtomicAdd);
  has.float64AtomicAdd = atomics(survey.floatAtomics.shaderBufferFloat64AtomicAdd,
                                 survey.floatAtomics.shaderSharedFloat64AtomicAdd);

  const auto &floats = survey.floats;
  auto controls = [](bool specials, bool rounding) {
    return VulkanFeatures::FloatControls{specials, rounding};
  };
  has.controls16 =
      controls(floats.shaderSignedZeroInfNanPreserveFloat16, floats.shaderRoundingModeRTEFloat16);
  has.controls32 =
      controls(floats.shaderSignedZeroInfNanPreserveFloat32, floats.shaderRoundingModeRTEFloat32);
  has.controls64 =
      controls(floats.shaderSignedZeroInfNanPreserveFloat64, floats.shaderRoundingModeRTEFloat64);
  tieRounding(has, floats.roundingModeIndependence);
}

static void readLimits(const Survey &survey, Gpu &gpu) {
  const VkPhysicalDeviceLimits &limits = survey.properties.properties.limits;
  VulkanFeatures &has = gpu.info.vulkan;
  has.maxBlockThreads = limits.maxComputeWorkGroupInvocations;
  std::ranges::copy(limits.maxComputeWorkGroupSize, has.maxBlock.begin());
  has.sharedBytes = limits.maxComputeSharedMemorySize;
  has.pushConstantBytes = limits.maxPushConstantsSize;
  has.maxBindings =
      std::min({limits.maxPerStageDescriptorStorageBuffers, limits.maxDescriptorSetStorageBuffers,
                limits.maxPerStageResources, Queue::descriptorsPerBatch});
  has.bufferAddresses = survey.addresses.bufferDeviceAddress;
  has.maxBindingBytes = limits.maxStorageBufferRange / bindingUnit * bindingUnit;
  std::ranges::copy(limits.maxComputeWorkGroupCount, gpu.largestGrid.begin());
  gpu.maxAllocationBytes = survey.allocations.maxMemoryAllocationSize;
  if (survey.buffers.maxBufferSize > 0)
    gpu.maxAllocationBytes = std::min(gpu.maxAllocationBytes, survey.buffers.maxBufferSize);
  gpu.maxAllocationCount = limits.maxMemoryAllocationCount;
}

static void readSubgroups(const Survey &survey, Gpu &gpu) {
  if (!(survey.subgroups.supportedStages & VK_SHADER_STAGE_COMPUTE_BIT))
    return;
  VulkanFeatures &has = gpu.info.vulkan;
  VkSubgroupFeatureFlags operations = survey.subgroups.supportedOperations;
  has.subgroupVote = operations & VK_SUBGROUP_FEATURE_VOTE_BIT;
  has.subgroupBallot = operations & VK_SUBGROUP_FEATURE_BALLOT_BIT;
  has.subgroupArithmetic = operations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT;
  has.subgroupShuffle = operations & VK_SUBGROUP_FEATURE_SHUFFLE_BIT;
  has.subgroupShuffleRelative = operations & VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT;

  const auto &sizes = survey.subgroupSizes;
  // Without this promise, the size that a driver states is only the most that it will use.
  if (!survey.sizeControl.computeFullSubgroups)
    return;
  if (sizes.minSubgroupSize == sizes.maxSubgroupSize) {
    has.subgroupSize = survey.subgroups.subgroupSize;
  } else if (survey.sizeControl.subgroupSizeControl &&
             (sizes.requiredSubgroupSizeStages & VK_SHADER_STAGE_COMPUTE_BIT)) {
    gpu.canRequireSubgroupSize = true;
    has.subgroupSize = std::clamp(32U, sizes.minSubgroupSize, sizes.maxSubgroupSize);
    has.maxBlockThreads = std::min<uint64_t>(
        has.maxBlockThreads, uint64_t{has.subgroupSize} * sizes.maxComputeWorkgroupSubgroups);
  }
}

/// Only NVIDIA and AMD tell. For the others, this is enough to keep them busy.
static unsigned countProcessors(const Survey &survey) {
  if (survey.nvidia.shaderSMCount)
    return survey.nvidia.shaderSMCount;
  if (const auto &amd = survey.amd; amd.shaderEngineCount)
    return amd.shaderEngineCount * amd.shaderArraysPerEngineCount * amd.computeUnitsPerShaderArray;
  VkPhysicalDeviceType type = survey.properties.properties.deviceType;
  if (type == VK_PHYSICAL_DEVICE_TYPE_CPU)
    return 4;
  return type == VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU ? 64 : 16;
}

/// A family that does not draw is the best, since the display does not wait behind it.
static std::optional<uint32_t> findQueueFamily(std::span<const VkQueueFamilyProperties> families) {
  for (VkQueueFlags unwanted : {VkQueueFlags{VK_QUEUE_GRAPHICS_BIT}, VkQueueFlags{0}})
    for (uint32_t number = 0; number < families.size(); ++number)
      if ((families[number].queueFlags & (VK_QUEUE_COMPUTE_BIT | unwanted)) == VK_QUEUE_COMPUTE_BIT)
        return number;
  return std::nullopt;
}

static std::optional<Gpu> examine(const Instance &vk, VkPhysicalDevice handle) {
  VkPhysicalDeviceProperties basics = {};
  vk.vkGetPhysicalDeviceProperties(handle, &basics);
  auto families = enumerate<VkQueueFamilyProperties>([&](auto *count, auto *items) {
    vk.vkGetPhysicalDeviceQueueFamilyProperties(handle, count, items);
    return VK_SUCCESS;
  });
  std::optional<uint32_t> queueFamily = findQueueFamily(families);
  if (basics.apiVersion < VK_API_VERSION_1_1 || !queueFamily)
    return std::nullopt;

  Gpu gpu = {.handle = handle,
             .type = basics.deviceType,
             .queueFamily = *queueFamily,
             .timestampBits = families[*queueFamily].timestampValidBits,
             .nanosecondsPerTick = basics.limits.timestampPeriod};
  Survey survey(vk, handle);
  DeviceInfo &info = gpu.info;
  readTypes(survey, info.vulkan);
  readLimits(survey, gpu);
  readSubgroups(survey, gpu);
  vk.vkGetPhysicalDeviceMemoryProperties(handle, &gpu.memory);
  for (const VkMemoryHeap &heap : std::span(gpu.memory.memoryHeaps, gpu.memory.memoryHeapCount))
    if (heap.flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT)
      info.memoryBytes = std::max(info.memoryBytes, heap.size);

  info.kind = DeviceKind::Vulkan;
  info.processorCount = countProcessors(survey);
  info.vulkan.isHardware = gpu.type != VK_PHYSICAL_DEVICE_TYPE_CPU;
  info.description = std::string(basics.deviceName) + (info.vulkan.isHardware ? "" : ", software");
  if (info.vulkan.subgroupSize)
    info.description += ", subgroups of " + std::to_string(info.vulkan.subgroupSize);
  info.description += ", " + formatBytes(info.memoryBytes);
  return gpu;
}

Result<std::vector<Gpu>> findGpus() {
  Result<const Instance *> instance = Instance::get();
  if (!instance)
    return instance.error();
  const Instance &vk = **instance;

  std::vector<Gpu> gpus;
  auto rank = [](const Gpu &gpu) {
    return std::pair(!gpu.info.vulkan.isHardware, gpu.type != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU);
  };
  for (VkPhysicalDevice handle : enumerate<VkPhysicalDevice>([&](auto *count, auto *items) {
         return vk.vkEnumeratePhysicalDevices(vk.handle, count, items);
       }))
    if (std::optional<Gpu> gpu = examine(vk, handle))
      gpus.insert(std::ranges::upper_bound(gpus, rank(*gpu), {}, rank), *gpu);
  for (size_t number = 0; number < gpus.size(); ++number)
    gpus[number].info.name = "vulkan:" + std::to_string(number);
  return gpus;
}

Result<std::unique_ptr<Context>> Context::open(const Gpu &gpu) {
  const Instance &vk = **Instance::get();
  Survey survey(vk, gpu.handle);
  // Some of the rest, such as robust buffer access, would slow every kernel.
  VkPhysicalDeviceFeatures &core = survey.features.features;
  core = {.shaderFloat64 = core.shaderFloat64,
          .shaderInt64 = core.shaderInt64,
          .shaderInt16 = core.shaderInt16};

  float priority = 1;
  VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                   .queueFamilyIndex = gpu.queueFamily,
                                   .queueCount = 1,
                                   .pQueuePriorities = &priority};
  VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                             .pNext = &survey.features,
                             .queueCreateInfoCount = 1,
                             .pQueueCreateInfos = &queue,
                             .enabledExtensionCount = uint32_t(survey.extensions.size()),
                             .ppEnabledExtensionNames = survey.extensions.data()};
  VkDevice device = VK_NULL_HANDLE;
  if (VkResult result = vk.vkCreateDevice(gpu.handle, &info, nullptr, &device))
    return describe(result, "open the device");

  std::unique_ptr<Context> context(new Context(gpu));
  context->device = device;
#define BIND(name)                                                                                 \
  context->name = reinterpret_cast<PFN_##name>(vk.vkGetDeviceProcAddr(device, #name));
  SAREK_VULKAN_DEVICE_FUNCTIONS(BIND)
#undef BIND
  return context;
}

void Context::makeRoomForPipeline() {
  // Vulkan has no way to take one pipeline out of a cache.
  constexpr uint64_t mostCached = 128;
  if (pipelinesMade++ % mostCached != 0)
    return;
  vkDestroyPipelineCache(device, pipelineCache, nullptr);
  // Pipelines can be made without one, so a failure is no error.
  VkPipelineCacheCreateInfo cache = {VK_STRUCTURE_TYPE_PIPELINE_CACHE_CREATE_INFO};
  create(vkCreatePipelineCache, cache, pipelineCache);
}

Context::~Context() {
  vkDestroyPipelineCache(device, pipelineCache, nullptr);
  vkDestroyDevice(device, nullptr);
}

} // namespace sarek::runtime::vulkan
