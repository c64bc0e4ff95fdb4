// From a parsed program to one that the interpreter runs.
#ifndef SAREK_COMPILER_INTERPRET_H
#define SAREK_COMPILER_INTERPRET_H

#include "Compiler/Options.h"
#include "Values/Executable.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

// These leave `source` as it is. They report through the context's diagnostics, and return null on
// failure.

/// Interprets the program as it is written.
std::unique_ptr<Executable> interpretSource(mlir::ModuleOp source, const CompileOptions &options);

/// Interprets the kernels that a CUDA device would run.
std::unique_ptr<Executable> interpretCudaKernels(mlir::ModuleOp source,
                                                 const CompileOptions &options);

} // namespace sarek

#endif // SAREK_COMPILER_INTERPRET_H
