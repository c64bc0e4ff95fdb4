// Keeps a failed check from turning into a hang or a stray access. A thread that fails ends at
// once, even if it holds a lock or has results to write, so what may depend on it asks whether the
// run has failed.
//
//   scf.while : () -> () {
//     %old = sarek.atomic_cas %free, %taken, %lock[%c0] : memref<1xi32>
//     %busy = arith.cmpi ne, %old, %free : i32
//     scf.condition(%busy)
//   } do {
//     sarek.poll      // added
//     scf.yield
//   }
#ifndef SAREK_DIALECT_TRANSFORMS_POLLS_H
#define SAREK_DIALECT_TRANSFORMS_POLLS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// On every device, and before schedules add loops of their own: a loop that may wait polls each
/// time it goes round again.
void pollWhileWaiting(mlir::ModuleOp module);

/// On a GPU, where the rest of a block and later kernels carry on after a failure. A kernel that
/// may follow one polls at its start, so it never takes an unwritten number for a safe index.
/// Another loop whose length depends on memory polls first. It also polls on each iteration if it
/// has a barrier, or is an `scf.while` whose threads meet in any way.
void insertPolls(mlir::ModuleOp module);

/// Whether an op is a loop whose end may depend on what an atomic op reads.
bool mayWait(mlir::Operation *op);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_POLLS_H
