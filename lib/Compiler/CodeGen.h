// From the `llvm` dialect to machine code: an object file for the CPU, or PTX.
#ifndef SAREK_COMPILER_CODEGEN_H
#define SAREK_COMPILER_CODEGEN_H

#include "Conversion/Target.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/Error.h"

namespace sarek {

/// Host code that only launches kernels is not worth optimising.
enum class Effort : uint8_t { Quick, Full };

llvm::Expected<std::string> generateCode(mlir::ModuleOp module, const Target &target,
                                         Effort effort);

} // namespace sarek

#endif // SAREK_COMPILER_CODEGEN_H
