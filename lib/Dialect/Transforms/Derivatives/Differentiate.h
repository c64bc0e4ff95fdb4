// Takes every derivative, from the innermost out, so that each sees only ordinary ops.
//
//   %y, %dx = sarek.derive reverse %x, %dy (%a) {    =>    %y = math.sin %x
//     sarek.yield math.sin %a                              %dx = %dy * math.cos %x
//   }
//
// It works on tensors, once the array ops are `sarek.fused` loops and before those are fused. So it
// has rules for one loop and its three collectives, and what it makes is scheduled like any
// program.
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_DIFFERENTIATE_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_DIFFERENTIATE_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// Whether source has an op that only this step gives a meaning.
bool takesDerivatives(mlir::ModuleOp module);

/// A loop stores all its trips only if they take at most `mostTapeBytes`.
mlir::LogicalResult differentiate(mlir::ModuleOp module, int64_t mostTapeBytes);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_DIFFERENTIATE_H
