// Compiling for a Vulkan device.
#ifndef SAREK_COMPILER_SPIRV_H
#define SAREK_COMPILER_SPIRV_H

#include "Conversion/Target.h"
#include "Conversion/ToLLVM/Numbering.h"
#include "Runtime/Device.h"
#include "llvm/Support/Error.h"

namespace sarek {

Target vulkanTarget(const runtime::DeviceInfo &device);

/// Uses up a module that holds one flat `gpu.func`. The error says what the device lacks.
llvm::Expected<runtime::SpirvKernel> compileShader(mlir::ModuleOp module, const Target &target,
                                                   const Numbering &numbering);

} // namespace sarek

#endif // SAREK_COMPILER_SPIRV_H
