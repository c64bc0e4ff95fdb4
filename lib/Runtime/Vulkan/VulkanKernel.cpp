#include "Runtime/Vulkan/VulkanKernel.h"

#include "Runtime/GridPieces.h"

#include <bit>
#include <cstdio>
#include <cstring>

namespace sarek::runtime::vulkan {

using Binding = SpirvKernel::Binding;
using Parameter = SpirvKernel::Parameter;

static Error overLimit(const std::string &what, const std::string &limit) {
  return {what + " is more than this Vulkan device's limit of " + limit};
}

static Result<> checkLimits(const SpirvKernel &code, const VulkanFeatures &limits) {
  using std::to_string;
  uint64_t threads = uint64_t{code.block[0]} * code.block[1] * code.block[2];
  if (threads > limits.maxBlockThreads)
    return overLimit("a block of " + to_string(threads) + " threads",
                     to_string(limits.maxBlockThreads));
  for (int axis = 0; axis < 3; ++axis)
    if (code.block[axis] > limits.maxBlock[axis])
      return overLimit("a block of " + to_string(code.block[axis]) + " threads along " +
                           "xyz"[axis],
                       to_string(limits.maxBlock[axis]));
  if (code.bindings.size() > limits.maxBindings)
    return overLimit("a kernel with " + to_string(code.bindings.size()) + " buffers",
                     to_string(limits.maxBindings));
  if (code.subgroupSize && code.subgroupSize != limits.subgroupSize)
    return Error{"the kernel needs subgroups of " + to_string(code.subgroupSize) +
                 " threads, which this Vulkan device does not offer"};
  return {};
}

/// Prints one record, and returns what follows its values.
static std::span<const uint32_t> printRecord(std::string_view format,
                                             std::span<const uint32_t> words) {
  while (!format.empty()) {
    size_t percent = std::min(format.find('%'), format.size());
    std::fwrite(format.data(), 1, percent, stdout);
    format.remove_prefix(percent);
    size_t last = format.find_first_of("%diuxXfFeEgG", 1);
    if (last == std::string_view::npos)
      break;
    std::string conversion(format.substr(0, last + 1));
    format.remove_prefix(last + 1);
    if (conversion.back() == '%') {
      std::putchar('%');
    } else if (words.size() >= 2) {
      uint64_t bits = words[0] | uint64_t{words[1]} << 32;
      words = words.subspan(2);
      if (std::strchr("diuxX", conversion.back()))
        std::printf(conversion.c_str(), static_cast<long long>(bits));
      else
        std::printf(conversion.c_str(), std::bit_cast<double>(bits));
    }
  }
  return words;
}

namespace {

class VulkanKernel final : public LoadedKernel, KernelEnvironment {
public:
  VulkanKernel(const SpirvKernel &code, const KernelEnvironment &environment)
      : KernelEnvironment(environment), code(code) {}

  ~VulkanKernel() override {
    (void)queue.finish();
    vk.vkDestroyPipeline(vk.device, pipeline.handle, nullptr);
    vk.vkDestroyPipelineLayout(vk.device, pipeline.layout, nullptr);
    vk.vkDestroyDescriptorSetLayout(vk.device, pipeline.setLayout, nullptr);
  }

  Result<> load();
  Result<> launch(const Grid &grid, std::span<const uint64_t> arguments) override;

private:
  VkResult createLayout();
  VkResult createPipeline();
  Result<> allocate(Buffer &buffer, uint64_t bytes, uint32_t flags);

  Result<Place> locate(const void *address) const;
  Result<> bind(std::span<const uint64_t> arguments);
  Result<> fillParameters(std::span<const uint64_t> arguments, const Grid &start);
  Result<> showPrints();

  SpirvKernel code;
  Pipeline pipeline;
  std::vector<char> parameters;
  /// Holds the parameters, if they are not push constants.
  Buffer spilled;
  Buffer prints;
  std::vector<VkDescriptorBufferInfo> bindings;
};

Result<> VulkanKernel::load() {
  const VulkanFeatures &limits = vk.gpu.info.vulkan;
  if (Result<> allowed = checkLimits(code, limits); !allowed)
    return allowed;

  for (const Parameter &parameter : code.parameters)
    parameters.resize(std::max(parameters.size(), roundUp(parameter.offset + parameter.bytes, 4)));
  if (std::ranges::count(code.bindings, Binding::Kind::Parameters, &Binding::kind)) {
    if (Result<> allocated = allocate(spilled, parameters.size(), 0); !allocated)
      return allocated;
  } else if (parameters.size() > limits.pushConstantBytes) {
    return overLimit("a kernel with " + std::to_string(parameters.size()) +
                         " bytes of push constants",
                     std::to_string(limits.pushConstantBytes));
  }

  VkResult result = createLayout();
  if (result == VK_SUCCESS)
    result = createPipeline();
  // Code needs device memory too, which the pool may be sitting on.
  if (result == VK_ERROR_OUT_OF_DEVICE_MEMORY && pipeline.layout) {
    memory.trim();
    result = createPipeline();
  }
  code.words = {};
  return check(result, "load the kernel");
}

VkResult VulkanKernel::createLayout() {
  std::vector<VkDescriptorSetLayoutBinding> buffers(code.bindings.size());
  for (uint32_t number = 0; number < buffers.size(); ++number)
    buffers[number] = {number, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT};
  VkDescriptorSetLayoutCreateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                         nullptr, 0, uint32_t(buffers.size()), buffers.data()};
  if (VkResult result = vk.create(vk.vkCreateDescriptorSetLayout, set, pipeline.setLayout))
    return result;

  VkPushConstantRange pushed = {VK_SHADER_STAGE_COMPUTE_BIT, 0, uint32_t(parameters.size())};
  VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = 1,
                                       .pSetLayouts = &pipeline.setLayout,
                                       .pushConstantRangeCount = !spilled && !parameters.empty(),
                                       .pPushConstantRanges = &pushed};
  return vk.create(vk.vkCreatePipelineLayout, layout, pipeline.layout);
}

VkResult VulkanKernel::createPipeline() {
  VkPipelineShaderStageCreateInfo stage = {.sType =
                                               VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                           .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                           .pName = code.entry.c_str()};
  VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroups = {
      VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
      code.subgroupSize};
  if (code.subgroupSize && vk.gpu.canRequireSubgroupSize)
    stage.pNext = &subgroups;
  if (code.subgroupSize && code.block[0] % code.subgroupSize == 0)
    stage.flags = VK_PIPELINE_SHADER_STAGE_CREATE_REQUIRE_FULL_SUBGROUPS_BIT;

  VkShaderModuleCreateInfo module = {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                     code.words.size() * sizeof(uint32_t), code.words.data()};
  if (VkResult result = vk.create(vk.vkCreateShaderModule, module, stage.module))
    return result;
  VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                      .stage = stage,
                                      .layout = pipeline.layout};
  VkResult result =
      vk.vkCreateComputePipelines(vk.device, vk.pipelineCache, 1, &info, nullptr, &pipeline.handle);
  vk.vkDestroyShaderModule(vk.device, stage.module, nullptr);
  return result;
}

Result<> VulkanKernel::allocate(Buffer &buffer, uint64_t bytes, uint32_t flags) {
  Result<SarekBuffer *> allocated = memory.allocate(bytes, flags);
  if (!allocated)
    return allocated.error();
  buffer = Buffer(*allocated);
  return check(buffer ? VK_SUCCESS : VK_ERROR_OUT_OF_DEVICE_MEMORY, "launch the kernel");
}

Result<> VulkanKernel::launch(const Grid &grid, std::span<const uint64_t> arguments) {
  bool printing = !code.printFormats.empty();
  if (printing)
    if (Result<> allocated =
            allocate(prints, SpirvKernel::printWords * sizeof(uint32_t), SarekZeroed);
        !allocated)
      return allocated;
  if (Result<> bound = bind(arguments); !bound)
    return bound;

  Result<> launched =
      launchInPieces(grid, vk.gpu.largestGrid, [&](const Grid &start, const Grid &piece) {
        if (Result<> filled = fillParameters(arguments, start); !filled)
          return filled;
        return queue.dispatch(pipeline, bindings, spilled ? std::span<char>() : parameters, piece);
      });
  return launched && printing ? showPrints() : launched;
}

Result<Place> VulkanKernel::locate(const void *address) const {
  auto describeSize = [](uint64_t bytes) {
    return std::to_string(bytes) + " bytes (" + formatBytes(bytes) + ")";
  };
  uint64_t bytes = memory.sizeAt(address), limit = vk.gpu.info.vulkan.maxBindingBytes;
  if (bytes > limit)
    return overLimit("an array of " + describeSize(bytes),
                     describeSize(limit) + " for a buffer that a kernel binds");
  return memory.locate(address);
}

Result<> VulkanKernel::bind(std::span<const uint64_t> arguments) {
  auto addressOf = [&](const Binding &binding) -> const void * {
    switch (binding.kind) {
    case Binding::Kind::Argument:
      return reinterpret_cast<const void *>(arguments[binding.slot]);
    case Binding::Kind::Parameters:
      return sarekAddress(spilled.get());
    case Binding::Kind::ErrorWord:
      return errorWord;
    case Binding::Kind::Failure:
      return failure;
    case Binding::Kind::Prints:
      break;
    }
    return sarekAddress(prints.get());
  };

  bindings.clear();
  for (const Binding &binding : code.bindings) {
    const void *address = addressOf(binding);
    Result<Place> place = locate(address);
    if (!place)
      return place.error();
    bindings.push_back({place->storage->buffer, place->offset,
                        std::max(roundUp(memory.sizeAt(address), bindingUnit), bindingUnit)});
  }
  return {};
}

Result<> VulkanKernel::fillParameters(std::span<const uint64_t> arguments, const Grid &start) {
  for (const Parameter &parameter : code.parameters) {
    if (parameter.kind == Parameter::Kind::Zero)
      continue;
    int64_t value = parameter.kind == Parameter::Kind::FirstBlock
                        ? start[parameter.slot]
                        : static_cast<int64_t>(arguments[parameter.slot]);
    if (parameter.kind == Parameter::Kind::Address) {
      Result<Place> place = locate(reinterpret_cast<const void *>(value));
      if (!place)
        return place.error();
      value = static_cast<int64_t>(place->storage->address + place->offset);
    }
    if (parameter.kind != Parameter::Kind::Scalar && parameter.bytes < sizeof(value) &&
        !std::in_range<int32_t>(value))
      return Error{"the index " + std::to_string(value) +
                   " does not fit in the 32 bits that an index has on this Vulkan device"};
    std::memcpy(&parameters[parameter.offset], &value, parameter.bytes);
  }
  return spilled ? queue.write(memory.locate(sarekAddress(spilled.get())), parameters) : Result<>();
}

Result<> VulkanKernel::showPrints() {
  Buffer buffer = std::move(prints);
  Place place = memory.locate(sarekAddress(buffer.get()));
  uint32_t wanted = 0;
  if (Result<> read = queue.read({reinterpret_cast<char *>(&wanted), sizeof(wanted)}, place); !read)
    return read;

  std::vector<uint32_t> words(std::min(wanted, SpirvKernel::printWords - 1));
  place.offset += sizeof(wanted);
  std::span bytes(reinterpret_cast<char *>(words.data()), words.size() * sizeof(uint32_t));
  if (Result<> read = queue.read(bytes, place); !read)
    return read;

  std::span<const uint32_t> rest = words;
  while (!rest.empty() && rest.front() - 1 < code.printFormats.size())
    rest = printRecord(code.printFormats[rest.front() - 1], rest.subspan(1));
  if (wanted > words.size())
    std::fprintf(stderr, "warning: a launch printed more than its %s; the rest is left out\n",
                 formatBytes(buffer.get()->bytes).c_str());
  return {};
}

} // namespace

Result<std::unique_ptr<LoadedKernel>> loadKernel(const SpirvKernel &code,
                                                 const KernelEnvironment &environment) {
  auto kernel = std::make_unique<VulkanKernel>(code, environment);
  if (Result<> loaded = kernel->load(); !loaded)
    return loaded.error();
  return {std::move(kernel)};
}

} // namespace sarek::runtime::vulkan
