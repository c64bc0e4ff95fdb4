// Makes the copies between tensors and memrefs explicit. Upstream takes `to_buffer` and `to_tensor`
// for views, and would merge or cancel them.
//
//   %m = bufferization.to_buffer %t    =>    %m = memref.alloc(%n)
//                                            sarek.fused [%n] (%i) { memref.store %t[%i], %m[%i] }
//
// Those loops are the only ones that write a memref. Any other has no order in which to do so, or
// to launch kernels, and is refused.
#ifndef SAREK_CONVERSION_ARRAYSTONESTS_COPIESTONESTS_H
#define SAREK_CONVERSION_ARRAYSTONESTS_COPIESTONESTS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

mlir::LogicalResult copiesToNests(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_CONVERSION_ARRAYSTONESTS_COPIESTONESTS_H
