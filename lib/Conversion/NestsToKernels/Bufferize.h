// Gives every tensor a buffer. Tensors are never updated, so this only changes types and ops:
//
//   %x = tensor.extract %xs[%i] : tensor<?xf32>    =>    %x = memref.load %xs[%i] : memref<?xf32>
//
// Copies become `sarek.fused` loops. Loops are left with memref results, which only `schedule`
// understands.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_BUFFERIZE_H
#define SAREK_CONVERSION_NESTSTOKERNELS_BUFFERIZE_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void bufferize(mlir::Operation *function);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_BUFFERIZE_H
