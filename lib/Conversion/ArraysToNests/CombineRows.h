// Reductions and scans whose operator works on arrays. They become nests of other loops, so that a
// `sarek.total` or a `sarek.prefix` only ever combines scalars.
#ifndef SAREK_CONVERSION_ARRAYSTONESTS_COMBINEROWS_H
#define SAREK_CONVERSION_ARRAYSTONESTS_COMBINEROWS_H

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

/// Whether the operator of `op`, whose own array ops are already loops, has any array in it.
bool combinesArrays(mlir::Operation *op);

/// Simplifies the operator of `op`, and gives its one loop if that is element-wise, or else null.
FusedOp tidyOperator(mlir::Operation *op);

/// Gives `region` the operator on scalars that `loop` applies to each pair of elements.
void emitScalarOperator(Emitter &e, mlir::Region &region, FusedOp loop);

Values combineRows(Emitter &e, ReduceOp reduce, mlir::Value length);
Values combineRows(Emitter &e, ScanOp scan, mlir::Value length);

} // namespace sarek

#endif // SAREK_CONVERSION_ARRAYSTONESTS_COMBINEROWS_H
