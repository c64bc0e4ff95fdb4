// A thread that fails a check ends at once, even if it holds a lock. So a loop that may be waiting
// for another thread asks, each time it goes round again, whether the run has failed.
//
//   scf.while : () -> () {
//     %old = sarek.atomic_cas %free, %taken, %lock[%c0] : memref<1xi32>
//     %busy = arith.cmpi ne, %old, %free : i32
//     scf.condition(%busy)
//   } do {
//     sarek.poll      // added
//     scf.yield
//   }
#ifndef SAREK_DIALECT_TRANSFORMS_POLLWHILEWAITING_H
#define SAREK_DIALECT_TRANSFORMS_POLLWHILEWAITING_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// Runs on users' kernels, once calls are inlined.
mlir::LogicalResult pollWhileWaiting(mlir::ModuleOp module);

/// Whether an op is a loop whose end may depend on what an atomic op reads.
bool mayWait(mlir::Operation *op);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_POLLWHILEWAITING_H
