// Gives every tensor a buffer. Mostly this only changes types and ops:
//
//   %x = tensor.extract %xs[%i] : tensor<?xf32>    =>    %x = memref.load %xs[%i] : memref<?xf32>
//
// An update works on the buffer itself if nothing else holds a reference to it:
//
//   %ys = tensor.insert %x into %xs[%i]    =>    %mine = sarek.take %xs
//                                                %ys = sarek.is_shared %mine ? a copy : %mine
//                                                memref.store %x, %ys[%i]
//
// A tensor that was copied from a memref is read from the memref itself, if nothing can write that
// before the last read. Likewise, a tensor that is copied into a memref is computed there.
//
// Copies become `sarek.fused` loops. Loops are left with memref results, which only `schedule`
// understands.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_BUFFERIZE_H
#define SAREK_CONVERSION_NESTSTOKERNELS_BUFFERIZE_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void bufferize(mlir::Operation *function);

/// `buffer` takes the place of the arrays that `source` makes. If one of those may be read before
/// it is written, so may `buffer`.
void inheritUnspecified(mlir::Value buffer, mlir::Operation *source);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_BUFFERIZE_H
