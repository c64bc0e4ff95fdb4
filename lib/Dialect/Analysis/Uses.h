// Dependences between the ops of one block, counting what their regions use.
#ifndef SAREK_DIALECT_ANALYSIS_USES_H
#define SAREK_DIALECT_ANALYSIS_USES_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/SetVector.h"

namespace sarek {

/// The operands of `op`, and the values from outside it that its regions use.
llvm::SetVector<mlir::Value> valuesUsedBy(mlir::Operation *op);

/// The ops of `block` that are needed to compute `values`.
llvm::DenseSet<mlir::Operation *> opsNeededFor(mlir::ValueRange values, mlir::Block *block);

/// The ops of the block of `op` that use it, directly or not, and come before `end` if one is
/// given.
llvm::DenseSet<mlir::Operation *> opsDependingOn(mlir::Operation *op,
                                                 mlir::Operation *end = nullptr);

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_USES_H
