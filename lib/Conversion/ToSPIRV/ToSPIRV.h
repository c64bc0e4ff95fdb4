// Turns a flat kernel of the `gpu` dialect into a compute shader for Vulkan 1.1.
//
//   gpu.func @k(%x: memref<?xf32>, %n: index)    =>    spirv.module Logical GLSL450 {
//                                                        spirv.GlobalVariable @x bind(0, 0)
//                                                        spirv.GlobalVariable @parameters
//                                                        spirv.func @k()
//                                                      }
#ifndef SAREK_CONVERSION_TOSPIRV_TOSPIRV_H
#define SAREK_CONVERSION_TOSPIRV_TOSPIRV_H

#include "Conversion/Target.h"
#include "Conversion/ToLLVM/Numbering.h"
#include "Runtime/Kernel.h"

namespace sarek {

void registerSpirvDialect(mlir::DialectRegistry &registry);

/// Puts a `spirv.module` in place of each kernel's `gpu.module`. Host code, which is compiled for
/// the CPU, is dropped.
mlir::LogicalResult convertToSpirv(mlir::ModuleOp module, const Target &target,
                                   const Numbering &numbering);

/// The binary of a `gpu.func`, which it uses up. What the device lacks is a diagnostic.
/// `adjust` may change the `spirv.module` before it is serialised.
mlir::FailureOr<runtime::SpirvKernel>
compileToSpirv(mlir::Operation *kernel, const Target &target, const Numbering &numbering,
               llvm::function_ref<mlir::LogicalResult(mlir::Operation *)> adjust = nullptr);

} // namespace sarek

#endif // SAREK_CONVERSION_TOSPIRV_TOSPIRV_H
