// Turns kernels that are written for threads into tasks for the CPU's cores.
//
//   sarek.kernel @clear(%x: memref<?xf32>) { %i = sarek.global_id x ... }
//   sarek.launch @clear range(%n) args(%x)
//
// becomes
//
//   sarek.kernel @clear(%x: memref<?xf32>, %n: index, %grain: index) attributes {sarek.task} {
//     scf.for %first = ... step %c16 { sarek.lanes 16 (%lane: index) { %i = %first + %lane ... } }
//     sarek.lanes 16 active(%rest) (%lane: index) { ... }
//   }
//   sarek.launch @clear range(%tasks) args(%x, %n, %grain)
//
// That is for a kernel that uses only global ids. In any other, a task loops over some blocks, and
// each is one region that `splitBlocks` takes apart once buffers are flat.
#ifndef SAREK_CONVERSION_KERNELSTOTASKS_KERNELSTOTASKS_H
#define SAREK_CONVERSION_KERNELSTOTASKS_KERNELSTOTASKS_H

#include "Conversion/Target.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void kernelsToTasks(mlir::ModuleOp module, const Target &target);

} // namespace sarek

#endif // SAREK_CONVERSION_KERNELSTOTASKS_KERNELSTOTASKS_H
