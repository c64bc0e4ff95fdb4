#include "Compiler/Spirv.h"

#include "Conversion/ToSPIRV/ToSPIRV.h"

using namespace mlir;
using namespace sarek;

using runtime::VulkanFeatures;

static unsigned widthsWith(const VulkanFeatures &has, bool VulkanFeatures::FloatControls::*mode) {
  return (has.controls16.*mode ? 16 : 0) + (has.controls32.*mode ? 32 : 0) +
         (has.controls64.*mode ? 64 : 0);
}

Target sarek::vulkanTarget(const runtime::DeviceInfo &device) {
  const VulkanFeatures &has = device.vulkan;
  Target target = Target::vulkan();
  target.processors = device.processorCount;
  target.maxBlockThreads = has.maxBlockThreads;
  target.sharedBytes = has.sharedBytes;
  // Subgroups of one lane need nothing of the device.
  bool hasSubgroups =
      has.subgroupShuffle && has.subgroupBallot && has.subgroupSize != 0 && has.subgroupSize <= 64;
  target.subgroupSize = hasSubgroups ? has.subgroupSize : 1;
  target.shader = {.int8 = has.int8,
                   .int16 = has.int16,
                   .int64 = has.int64,
                   .float16 = has.float16,
                   .float64 = has.float64,
                   .storage8 = has.storage8,
                   .storage16 = has.storage16,
                   .int64Atomics = has.int64Atomics.buffer,
                   .sharedInt64Atomics = has.int64Atomics.shared,
                   .float32AtomicAdd = has.float32AtomicAdd.buffer,
                   .sharedFloat32AtomicAdd = has.float32AtomicAdd.shared,
                   .float64AtomicAdd = has.float64AtomicAdd.buffer,
                   .sharedFloat64AtomicAdd = has.float64AtomicAdd.shared,
                   .preservedFloats =
                       widthsWith(has, &VulkanFeatures::FloatControls::preservesSpecials),
                   .nearestFloats = widthsWith(has, &VulkanFeatures::FloatControls::roundsToEven),
                   .pushConstantBytes = has.pushConstantBytes,
                   .maxBuffers = has.maxBindings,
                   .bufferAddresses = has.bufferAddresses,
                   .loopLimit = has.loopIterationLimit,
                   .hidesValues = true};
  return target;
}

llvm::Expected<runtime::SpirvKernel> sarek::compileShader(ModuleOp module, const Target &target,
                                                          const Numbering &numbering) {
  std::string problem;
  ScopedDiagnosticHandler handler(module.getContext(), [&](Diagnostic &diagnostic) {
    if (problem.empty())
      problem = diagnostic.str();
  });
  FailureOr<runtime::SpirvKernel> code =
      compileToSpirv(&module.getBody()->front(), target, numbering);
  if (failed(code))
    return llvm::createStringError(problem);
  return std::move(*code);
}
