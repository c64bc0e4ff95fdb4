#include "Runtime/Vulkan/Loader.h"

#include <cstdio>
#include <cstdlib>
#include <dlfcn.h>
#include <string_view>

namespace sarek::runtime::vulkan {

static std::string meaningOf(VkResult result) {
  switch (result) {
  case VK_ERROR_OUT_OF_HOST_MEMORY:
    return "the host is out of memory";
  case VK_ERROR_OUT_OF_DEVICE_MEMORY:
    return "the device is out of memory";
  case VK_ERROR_DEVICE_LOST:
    return "the device was lost (a kernel went outside its memory or ran past the driver's time "
           "limit, or the driver was reset); it has to be opened again";
  case VK_ERROR_INCOMPATIBLE_DRIVER:
    return "there is no driver for Vulkan 1.1";
  case VK_ERROR_INITIALIZATION_FAILED:
    return "the driver could not set it up";
  case VK_ERROR_LAYER_NOT_PRESENT:
    return "SAREK_VULKAN_VALIDATE is set, but the validation layers are not installed";
  default:
    return "Vulkan error " + std::to_string(result);
  }
}

Error describe(VkResult result, const char *action) {
  bool lacksMemory =
      result == VK_ERROR_OUT_OF_HOST_MEMORY || result == VK_ERROR_OUT_OF_DEVICE_MEMORY;
  return {"cannot " + std::string(action) + ": " + meaningOf(result),
          lacksMemory ? ErrorKind::Memory : ErrorKind::Device};
}

static VKAPI_ATTR VkBool32 VKAPI_CALL complain(VkDebugUtilsMessageSeverityFlagBitsEXT,
                                               VkDebugUtilsMessageTypeFlagsEXT,
                                               const VkDebugUtilsMessengerCallbackDataEXT *data,
                                               void *) {
  // An ordinary error would let a test that expects one pass.
  std::fprintf(stderr, "Vulkan validation failed: %s\n", data->pMessage);
  std::abort();
}

static void requestValidation(VkInstanceCreateInfo &info) {
  static const char *const layer = "VK_LAYER_KHRONOS_validation";
  static const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                           VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
  static const auto on = VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
  static const auto off = VK_VALIDATION_FEATURE_DISABLE_SHADER_VALIDATION_CACHE_EXT;
  static const VkValidationFeaturesEXT features = {
      VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT, nullptr, 1, &on, 1, &off};
  info.pNext = &features;
  info.enabledLayerCount = 1;
  info.ppEnabledLayerNames = &layer;
  info.enabledExtensionCount = std::size(extensions);
  info.ppEnabledExtensionNames = extensions;
}

static Result<Instance> openInstance() {
  void *library = dlopen("libvulkan.so.1", RTLD_NOW | RTLD_LOCAL);
  auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(
      library ? dlsym(library, "vkGetInstanceProcAddr") : nullptr);
  if (!find)
    return Error{"there is no Vulkan loader (" + std::string(dlerror()) + ")"};

  Instance instance;
#define FIND(name) reinterpret_cast<PFN_##name>(find(instance.handle, #name))
  VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                   .pEngineName = "Sarek",
                                   .apiVersion = VK_API_VERSION_1_1};
  VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                               .pApplicationInfo = &application};
  const char *validate = std::getenv("SAREK_VULKAN_VALIDATE");
  bool validating = validate && std::string_view(validate) == "1";
  if (validating)
    requestValidation(info);
  auto create = FIND(vkCreateInstance);
  if (VkResult result =
          create ? create(&info, nullptr, &instance.handle) : VK_ERROR_INCOMPATIBLE_DRIVER)
    return describe(result, "start Vulkan");

  if (validating) {
    VkDebugUtilsMessengerCreateInfoEXT listener = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity = VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT |
                           VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType = VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT,
        .pfnUserCallback = complain};
    VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
    if (VkResult result =
            FIND(vkCreateDebugUtilsMessengerEXT)(instance.handle, &listener, nullptr, &messenger))
      return describe(result, "listen to the validation layers");
  }

#define BIND(name)                                                                                 \
  if (!(instance.name = FIND(name)))                                                               \
    return Error{"the Vulkan loader is too old: it has no " #name};
  SAREK_VULKAN_INSTANCE_FUNCTIONS(BIND)
#undef BIND
#undef FIND
  return instance;
}

Result<const Instance *> Instance::get() {
  // It is never destroyed: a driver's own destructors may have run by then.
  static Result<Instance> instance = openInstance();
  if (!instance)
    return instance.error();
  return &*instance;
}

} // namespace sarek::runtime::vulkan
