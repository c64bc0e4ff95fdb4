// Spares the host from waiting for scalars that it only hands from one kernel to another.
//
// A kernel can load a total, or an element, by itself, and do a little arithmetic on it: see
// `totalLoadName`. This step marks the elements, and puts a scalar that goes round a loop or out of
// a branch into an array of one element.
//
//   scf.for iter_args(%sum = %zero) {         scf.for iter_args(%box = [%zero]) {
//     %t = sarek.fused { total }        =>      %t = sarek.fused { total }
//     scf.yield %sum + %t                       scf.yield sarek.fused [1] { %box[0] + %t }
//   }                                         }
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_KEEPONDEVICE_H
#define SAREK_CONVERSION_NESTSTOKERNELS_KEEPONDEVICE_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void keepOnDevice(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_KEEPONDEVICE_H
