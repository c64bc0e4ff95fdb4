// Keeps a failed check from turning into a hang on a GPU.
//
// A thread that fails ends at once, while the rest of its block and later kernels carry on with
// whatever it left unwritten. So a loop whose length depends on memory first looks whether the run
// has failed, and one whose threads meet looks on each iteration. The loops in which users' kernels
// wait have their polls already, on every device: see PollWhileWaiting.h.
#ifndef SAREK_CONVERSION_TOGPU_INSERTPOLLS_H
#define SAREK_CONVERSION_TOGPU_INSERTPOLLS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void insertPolls(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_CONVERSION_TOGPU_INSERTPOLLS_H
