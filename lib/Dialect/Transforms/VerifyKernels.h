// Refuses kernels that no device could run as written, such as
//
//   %first = arith.cmpi eq, %thread, %c0 : index
//   scf.if %first {      // error: this condition may differ between the threads of a block ...
//     sarek.barrier
//   }
//
// It also keeps the two levels apart: no thread ids on the host, and no tensors in a kernel.
#ifndef SAREK_DIALECT_TRANSFORMS_VERIFYKERNELS_H
#define SAREK_DIALECT_TRANSFORMS_VERIFYKERNELS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// Runs before inlining, on a program with no recursion, whose public functions are its entries.
mlir::LogicalResult verifyKernels(mlir::ModuleOp module);

/// Whether an op has a meaning only in a kernel that is launched as a grid of blocks.
bool needsBlock(mlir::Operation *op);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_VERIFYKERNELS_H
