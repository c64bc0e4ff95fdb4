// Turns upstream ops that make a whole tensor into loops, so that all arithmetic is on scalars.
//
//   %z = arith.addf %x, %y : tensor<?xf32>    =>    sarek.assert (the lengths agree)
//                                                   %z = sarek.fused [%n] (%i) { %x[%i] + %y[%i] }
#ifndef SAREK_CONVERSION_ARRAYSTONESTS_EXPANDELEMENTWISE_H
#define SAREK_CONVERSION_ARRAYSTONESTS_EXPANDELEMENTWISE_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void expandElementwise(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_CONVERSION_ARRAYSTONESTS_EXPANDELEMENTWISE_H
