// From a parsed program to something that runs.
#ifndef SAREK_COMPILER_COMPILE_H
#define SAREK_COMPILER_COMPILE_H

#include "Compiler/Options.h"
#include "Values/Executable.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

namespace runtime {
class Device;
} // namespace runtime

// These leave `source` as it is. They report through the context's diagnostics, and return null on
// failure. What they make depends on the context's registry, and so is never cached.

std::unique_ptr<Executable> compile(mlir::ModuleOp source, const CompileOptions &options,
                                    runtime::Device &device);

/// Interprets the program as it is written.
std::unique_ptr<Executable> interpretSource(mlir::ModuleOp source, const CompileOptions &options);

/// Interprets the kernels that a CUDA device would run.
std::unique_ptr<Executable> interpretCudaKernels(mlir::ModuleOp source,
                                                 const CompileOptions &options);

} // namespace sarek

#endif // SAREK_COMPILER_COMPILE_H
