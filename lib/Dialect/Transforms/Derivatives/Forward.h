// Forward mode: each active value gets a tangent beside it, in the same loops and branches.
//
//   %y = sarek.fused [%n] (%i) {          %y, %dy = sarek.fused [%n] (%i) {
//     sarek.yield sin(%x[%i])       =>      sarek.yield sin(%x[%i]), %dx[%i] * cos(%x[%i])
//   }                                     }
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_FORWARD_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_FORWARD_H

#include "Dialect/Transforms/Derivatives/Activity.h"

namespace sarek {

/// The tangents of what `body` yields, given those of its arguments. Null stands for zero.
Values pushForward(mlir::Block &body, const Activity &activity, mlir::ValueRange seeds);

/// Applies a rule of a `sarek.custom` to a seed for each input or result, where null is zero.
Values applyRule(Emitter &e, mlir::Region &rule, mlir::ValueRange seeds);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_FORWARD_H
