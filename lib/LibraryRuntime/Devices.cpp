// Opens a library's devices, and picks the version of each function that suits them.
#include "Compiler/Halves.h"
#include "Compiler/Library/CpuFeatures.h"
#include "Compiler/Library/Image.h"
#include "Compiler/Records.h"
#include "LibraryRuntime/Library.h"
#include "Runtime/Fork.h"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

using namespace sarek;
using namespace sarek::library;
using namespace sarek::runtime;

// Each library defines these.
extern "C" const char sarekLibraryImage[];
extern "C" const size_t sarekLibraryImageSize;
extern "C" void (*const sarekLibraryCode[])();

#define SAREK_DEFINE(symbol, Result, Argument, function)                                           \
  extern "C" Result symbol(Argument value) { return function(value); }
SAREK_HALF_CONVERSIONS(SAREK_DEFINE)

static const Image &image() {
  // It is never destroyed, since other threads may be in a call as the process exits.
  static const Image *decoded =
      new Image(*decode<Image>({sarekLibraryImage, sarekLibraryImageSize}));
  return *decoded;
}

/// The features that the library's code may use and this processor lacks, with commas between.
static std::string missingCpuFeatures() {
  std::string missing;
#if defined(__x86_64__)
  // Each CPUID takes a virtual machine many microseconds, and the table is in order of leaves.
  std::array<unsigned, 4> words{};
  __get_cpuid(1, &words[0], &words[1], &words[2], &words[3]);
  unsigned savedState = 0;
  if (words[CpuFeature::Ecx] & bit_OSXSAVE)
    __asm__("xgetbv" : "=a"(savedState) : "c"(0) : "edx");

  std::pair<uint32_t, uint32_t> leaf = {1, 0};
  for (const CpuFeature &feature : cpuFeatures) {
    if (std::ranges::count(image().cpuFeatures, feature.name) == 0)
      continue;
    if (std::pair wanted(feature.leaf, feature.subleaf); wanted != std::exchange(leaf, wanted))
      if (!__get_cpuid_count(leaf.first, leaf.second, &words[0], &words[1], &words[2], &words[3]))
        words = {};
    if (!(words[feature.word] >> feature.bit & 1) || (savedState & feature.state) != feature.state)
      missing.append(missing.empty() ? "" : ", ").append(feature.name);
  }
#endif
  return missing;
}

/// One thing that `needs` asks for and the device lacks, or nothing.
static std::string lackOf(const VulkanFeatures &needs, const VulkanFeatures &has) {
  using std::to_string;
  auto lacksAtomics = [&](VulkanFeatures::Atomics VulkanFeatures::*kind) {
    return (needs.*kind).buffer > (has.*kind).buffer || (needs.*kind).shared > (has.*kind).shared;
  };
  auto lacksControls = [&](VulkanFeatures::FloatControls VulkanFeatures::*width) {
    return (needs.*width).preservesSpecials > (has.*width).preservesSpecials ||
           (needs.*width).roundsToEven > (has.*width).roundsToEven;
  };
  std::pair<bool, std::string> lacks[] = {
      {needs.int8 > has.int8, "shaderInt8"},
      {needs.int16 > has.int16, "shaderInt16"},
      {needs.int64 > has.int64, "shaderInt64"},
      {needs.float16 > has.float16, "shaderFloat16"},
      {needs.float64 > has.float64, "shaderFloat64"},
      {needs.storage8 > has.storage8, "storageBuffer8BitAccess"},
      {needs.storage16 > has.storage16, "storageBuffer16BitAccess"},
      {needs.bufferAddresses > has.bufferAddresses, "bufferDeviceAddress"},
      {lacksAtomics(&VulkanFeatures::int64Atomics), "atomics of 64 bits"},
      {lacksAtomics(&VulkanFeatures::float32AtomicAdd) ||
           lacksAtomics(&VulkanFeatures::float64AtomicAdd),
       "atomic addition of floats"},
      {lacksControls(&VulkanFeatures::controls16) || lacksControls(&VulkanFeatures::controls32) ||
           lacksControls(&VulkanFeatures::controls64),
       "VK_KHR_shader_float_controls"},
      {needs.maxBlockThreads > has.maxBlockThreads,
       "blocks of " + to_string(needs.maxBlockThreads) + " threads"},
      {needs.sharedBytes > has.sharedBytes,
       to_string(needs.sharedBytes) + " bytes of shared memory"},
      {needs.pushConstantBytes > has.pushConstantBytes,
       to_string(needs.pushConstantBytes) + " bytes of push constants"},
      {needs.maxBindings > has.maxBindings, to_string(needs.maxBindings) + " storage buffers"},
      {needs.subgroupSize != 0 &&
           !(needs.subgroupSize == has.subgroupSize && has.subgroupShuffle && has.subgroupBallot),
       "subgroups of " + to_string(needs.subgroupSize) + " threads"},
      {needs.loopIterationLimit != has.loopIterationLimit,
       needs.loopIterationLimit ? "lavapipe's limit on loops" : "loops of any length"}};
  for (auto &[isLacking, what] : lacks)
    if (isLacking)
      return what;
  return {};
}

static std::string lackOf(const Version &version, const DeviceInfo &device) {
  if (version.computeCapability > device.computeCapability)
    return "sm_" + std::to_string(version.computeCapability) + " or later";
  return device.kind == DeviceKind::Vulkan ? lackOf(version.vulkan, device.vulkan) : "";
}

namespace {

class LinkedProgram final : public BuiltProgram {
public:
  LinkedProgram(const Function &function, const Version &version)
      : function(function),
        description{reinterpret_cast<SarekEntry>(sarekLibraryCode[version.entry]), version.sites} {
    for (const auto &kernel : version.kernels)
      description.kernels.emplace_back(
          [&kernel] { return std::visit([](const auto &code) { return codeOf(code); }, kernel); });
  }

  const Signature &signature() const final { return function.signature; }
  const Program &program() const final { return description; }
  double buildMilliseconds() const final { return 0; }
  bool isCached() const final { return true; }

private:
  static KernelCode codeOf(const KernelCode &shader) { return shader; }
  static KernelCode codeOf(CodeNumber task) {
    return reinterpret_cast<SarekTask>(sarekLibraryCode[task]);
  }

  const Function &function;
  Program description;
};

} // namespace

static Result<std::unique_ptr<BuiltProgram>> pickVersion(const Function &function,
                                                         const DeviceInfo &device, bool unaligned) {
  // The last version asks the least of a device.
  std::string lack;
  for (const Version &version : function.versions)
    if (version.takesUnaligned == unaligned && (lack = lackOf(version, device)).empty())
      return {std::make_unique<LinkedProgram>(function, version)};
  return Error{"@" + function.name + " needs " + lack + ", which " + device.name + " lacks"};
}

static Result<std::unique_ptr<SarekProgram>> load(const Function &function, SarekDevice &device) {
  const DeviceInfo &info = device.device->info();
  Result<std::unique_ptr<BuiltProgram>> built = pickVersion(function, info, /*unaligned=*/false);
  if (!built)
    return built.error();
  return std::unique_ptr<SarekProgram>(capi::makeProgram(
      &device, std::move(*built), [&] { return pickVersion(function, info, /*unaligned=*/true); }));
}

Failure *library::toFailure(SarekError *error) {
  // A library compiles nothing, and is never interrupted.
  return error ? new Failure{std::min(error->kind, SarekDeviceError), error->text.c_str(), error}
               : nullptr;
}

extern "C" void sarekLibraryFreeError(Failure *failure) {
  if (failure)
    sarekReleaseError(failure->cause);
  delete failure;
}

extern "C" Failure *sarekLibraryOpen(const char *wanted, uint32_t threads, OpenDevice **device) {
  if (SarekError *error = capi::checkGiven({}, device))
    return toFailure(error);
  ForkDelay delay;
  if (std::string missing = missingCpuFeatures(); !missing.empty())
    return toFailure(capi::wrap(Error{"this library was built with --cpu " + image().cpu +
                                      ", and this processor lacks " + missing}));
  std::string name = wanted ? wanted : image().device;
  if (name.substr(0, name.find(':')) != image().device)
    return toFailure(capi::wrap(
        Error{"this library was built for " + image().device + ", and cannot use '" + name + "'"}));

  SarekDevice *handle = nullptr;
  if (SarekError *error = sarekOpenDevice(name.c_str(), threads, &handle))
    return toFailure(error);
  *device = new OpenDevice{decltype(OpenDevice::handle)(handle)};
  for (const Function &function : image().functions)
    (*device)->programs.push_back(load(function, *handle));
  return nullptr;
}

extern "C" void sarekLibraryClose(OpenDevice *device) { delete device; }

Failure *library::resolve(OpenDevice *&device) {
  static std::atomic<OpenDevice *> usual;
  static std::mutex opening;
  if (device || (device = usual))
    return nullptr;
  ForkDelay delay;
  std::lock_guard locked(opening);
  if ((device = usual))
    return nullptr;
  Failure *failure = sarekLibraryOpen(nullptr, 0, &device);
  usual = device;
  return failure;
}
