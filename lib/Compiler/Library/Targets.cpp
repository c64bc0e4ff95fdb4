#include "Compiler/Library/Targets.h"

#include "Compiler/Library/CpuFeatures.h"
#include "mlir/Dialect/SPIRV/IR/SPIRVEnums.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/TargetParser/X86TargetParser.h"

using namespace llvm;
using namespace sarek;
using runtime::DeviceInfo;
using runtime::DeviceKind;
using runtime::VulkanFeatures;

/// Whether every x86-64 has it, or the library can test for it.
static bool isSafeToUse(StringRef feature) {
  return is_contained({"64bit", "cmov", "cx8", "fxsr", "mmx", "sse", "sse2", "x87"}, feature) ||
         any_of(library::cpuFeatures,
                [&](const auto &known) { return feature == StringRef(known.name); });
}

Expected<sarek::Target> library::cpuNamed(StringRef name, StringRef device) {
  if (!Triple(sys::getProcessTriple()).isX86()) {
    if (name.empty() || name == "native")
      return Target::host();
    return createStringError("expected native, since this machine is not an x86-64");
  }
  if (name.empty())
    name = device == "cpu" ? "native" : "x86-64";

  StringMap<bool> has;
  if (name == "native") {
    name = sys::getHostCPUName();
    has = sys::getHostCPUFeatures();
  } else if (X86::parseArchX86(name, /*Only64Bit=*/true) != X86::CK_None) {
    SmallVector<StringRef> listed;
    X86::getFeaturesForCPU(name, listed);
    for (StringRef feature : listed) {
      has[feature] = true;
      X86::updateImpliedFeatures(feature, /*Enabled=*/true, has);
    }
  } else {
    SmallVector<StringRef> names;
    X86::fillValidCPUArchList(names, /*Only64Bit=*/true);
    return createStringError("there is no processor '" + name + "'; expected native, " +
                             join(names, ", "));
  }

  SmallVector<std::string> features;
  for (const auto &feature : has)
    features.push_back((feature.second && isSafeToUse(feature.first()) ? "+" : "-") +
                       feature.first().str());
  sort(features);
  return Target::cpu(name.str(), join(features, ","));
}

std::vector<std::string> library::featuresToCheck(const sarek::Target &cpu) {
  std::vector<std::string> names;
  for (const CpuFeature &feature : cpuFeatures)
    if (cpu.has("+" + std::string(feature.name)))
      names.emplace_back(feature.name);
  return names;
}

static std::vector<DeviceInfo> vulkanFamilies() {
  constexpr VulkanFeatures::Atomics everywhere = {.buffer = true, .shared = true};
  constexpr VulkanFeatures::FloatControls exact = {.preservesSpecials = true, .roundsToEven = true};
  VulkanFeatures any = {.int8 = true,
                        .int16 = true,
                        .int64 = true,
                        .float16 = true,
                        .float64 = true,
                        .storage8 = true,
                        .storage16 = true,
                        .int64Atomics = everywhere,
                        .controls32 = {.preservesSpecials = true},
                        .subgroupBallot = true,
                        .subgroupShuffle = true,
                        .maxBlockThreads = 1024,
                        .sharedBytes = 32 << 10,
                        .maxBindings = 32,
                        .bufferAddresses = true};

  VulkanFeatures wide = any;
  wide.subgroupSize = 64;
  wide.controls16 = wide.controls32 = wide.controls64 = exact;
  wide.maxBindings = 1024;
  wide.bufferAddresses = false;

  VulkanFeatures desktop = wide;
  desktop.subgroupSize = 32;
  desktop.float32AtomicAdd = desktop.float64AtomicAdd = everywhere;
  desktop.sharedBytes = 48 << 10;
  desktop.pushConstantBytes = 256;

  VulkanFeatures anyLavapipe = any;
  anyLavapipe.controls16 = anyLavapipe.controls32 = anyLavapipe.controls64 = exact;
  anyLavapipe.loopIterationLimit = 65535;
  VulkanFeatures lavapipe = anyLavapipe;
  lavapipe.subgroupSize = 8;

  auto device = [](const VulkanFeatures &features, unsigned processors) {
    return DeviceInfo{.kind = DeviceKind::Vulkan, .processorCount = processors, .vulkan = features};
  };
  return {device(desktop, 132), device(wide, 64), device(lavapipe, 4), device(anyLavapipe, 4),
          device(any, 16)};
}

std::vector<DeviceInfo> library::familiesOf(StringRef device) {
  auto cuda = [](unsigned capability, unsigned processors) {
    return DeviceInfo{
        .kind = DeviceKind::Cuda, .computeCapability = capability, .processorCount = processors};
  };
  if (device == "cuda")
    return {cuda(90, 132), cuda(80, 108), cuda(75, 72)};
  return device == "vulkan" ? vulkanFamilies() : std::vector<DeviceInfo>(1);
}

void library::dropUnusedFeatures(Version &version) {
  using mlir::spirv::Capability;
  using Binding = runtime::SpirvKernel::Binding;
  VulkanFeatures &needs = version.vulkan;
  needs.maxBlockThreads = needs.maxBindings = needs.pushConstantBytes = 0;
  SmallVector<Capability> used;
  for (const auto &kernel : version.kernels) {
    const auto &shader = std::get<runtime::SpirvKernel>(kernel);
    // A module has five words of header, and then its OpCapability instructions.
    constexpr uint32_t opCapability = 2 << 16 | 17;
    for (size_t at = 5; shader.words[at] == opCapability; at += 2)
      used.push_back(static_cast<Capability>(shader.words[at + 1]));
    needs.maxBlockThreads =
        std::max(needs.maxBlockThreads, shader.block[0] * shader.block[1] * shader.block[2]);
    needs.maxBindings = std::max<uint32_t>(needs.maxBindings, shader.bindings.size());
    if (std::ranges::count(shader.bindings, Binding::Kind::Parameters, &Binding::kind) == 0)
      for (const auto &parameter : shader.parameters)
        needs.pushConstantBytes =
            std::max(needs.pushConstantBytes, parameter.offset + parameter.bytes);
  }

  auto keepIf = [&](Capability capability, auto &feature) {
    if (!is_contained(used, capability))
      feature = {};
  };
  keepIf(Capability::Int8, needs.int8);
  keepIf(Capability::Int16, needs.int16);
  keepIf(Capability::Int64, needs.int64);
  keepIf(Capability::Float16, needs.float16);
  keepIf(Capability::Float64, needs.float64);
  keepIf(Capability::StorageBuffer8BitAccess, needs.storage8);
  keepIf(Capability::StorageBuffer16BitAccess, needs.storage16);
  keepIf(Capability::PhysicalStorageBufferAddresses, needs.bufferAddresses);
  keepIf(Capability::Int64Atomics, needs.int64Atomics);
  keepIf(Capability::AtomicFloat32AddEXT, needs.float32AtomicAdd);
  keepIf(Capability::AtomicFloat64AddEXT, needs.float64AtomicAdd);
}
