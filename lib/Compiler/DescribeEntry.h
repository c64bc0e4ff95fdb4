// From a function's types to the plain data that its callers need.
#ifndef SAREK_COMPILER_DESCRIBEENTRY_H
#define SAREK_COMPILER_DESCRIBEENTRY_H

#include "Compiler/Signature.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// The entry function's signature, or an error if it is missing or no caller could pass its types.
mlir::FailureOr<Signature> describeEntry(mlir::ModuleOp source, llvm::StringRef entry);

} // namespace sarek

#endif // SAREK_COMPILER_DESCRIBEENTRY_H
