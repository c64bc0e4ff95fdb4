// Rewrites the ops that front ends emit beside `linalg`, and that the language says another way.
//
//   %n = index.mul %a, %b               %n = arith.muli %a, %b
//   %m = affine.min (%n, 4)       =>    %m = arith.minsi %n, 4
//   %y = tensor.reshape %x(%s)          %y = tensor.expand_shape (tensor.collapse_shape %x)
#ifndef SAREK_CONVERSION_LINALGTOARRAYS_COMPANIONS_H
#define SAREK_CONVERSION_LINALGTOARRAYS_COMPANIONS_H

#include "mlir/IR/Operation.h"

namespace sarek {

void registerCompanionDialects(mlir::DialectRegistry &registry);

bool isCompanion(mlir::Operation *op);

/// Also inlines a constant's `dense_resource`, and leaves any other op as it is.
mlir::LogicalResult convertCompanion(mlir::Operation *op);

} // namespace sarek

#endif // SAREK_CONVERSION_LINALGTOARRAYS_COMPANIONS_H
