// Inlines every call, and folds nothing. Afterwards the module holds only its entry functions and
// the kernels that they launch. There must be no recursion.
#ifndef SAREK_DIALECT_TRANSFORMS_INLINE_H
#define SAREK_DIALECT_TRANSFORMS_INLINE_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// Erases what the entry functions cannot reach. They are `entry` or, if that is empty, `main` and
/// the public functions that nothing calls.
void keepEntries(mlir::ModuleOp module, llvm::StringRef entry);

mlir::LogicalResult inlineCalls(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_INLINE_H
