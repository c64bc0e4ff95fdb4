// The derivative of each scalar op, once for both modes.
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_SCALARRULES_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_SCALARRULES_H

#include "Dialect/Builder/Real.h"

namespace sarek {

/// Whether the results of a scalar op are piecewise constant in this operand.
bool isFlatIn(mlir::OpOperand &operand);

bool hasScalarRule(mlir::Operation *op);

/// `seed` times the slope of `result` in `operand`, as a `type`, plus `sum` if there is one. Such a
/// map is its own transpose, so it takes a tangent forward and an adjoint back.
mlir::Value addShare(Emitter &e, mlir::Value sum, mlir::Value seed, mlir::OpResult result,
                     mlir::OpOperand &operand, mlir::Type type);

/// A `sarek.scale`.
Real scale(Emitter &e, mlir::Value seed, mlir::Value slope, bool isSymmetric = false);

bool isMinOrMax(mlir::Operation *op);

/// Whether a min or max op prefers `a` to `b`, with no tie.
Scalar beats(mlir::Operation *extreme, Real a, Real b);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_SCALARRULES_H
