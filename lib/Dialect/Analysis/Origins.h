// Where a value comes from.
#ifndef SAREK_DIALECT_ANALYSIS_ORIGINS_H
#define SAREK_DIALECT_ANALYSIS_ORIGINS_H

#include "mlir/IR/Operation.h"
#include "llvm/ADT/DenseSet.h"

namespace sarek {

bool isScalarArithmetic(mlir::Operation *op);

/// Whether `op` is a source, or a few steps of arithmetic on one.
bool followsFrom(mlir::Operation *op, llvm::function_ref<bool(mlir::Operation *)> isSource,
                 unsigned steps = 8);

/// The operands that `value` is chosen from at run time; none if it is computed.
llvm::SmallVector<mlir::OpOperand *> choicesOf(mlir::Value value);

/// What `values` follow from in a kernel, other than its arguments and ids and the counters of
/// loops. A thread that has failed may have spoilt these.
llvm::DenseSet<mlir::Value> doubtfulOriginsOf(mlir::ValueRange values);

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_ORIGINS_H
