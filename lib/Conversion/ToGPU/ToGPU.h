// Moves flat kernels into upstream's `gpu` dialect, each in a module of its own.
//
//   sarek.kernel @k {                  gpu.module @k {
//     sarek.thread_id x          =>      gpu.func @k { gpu.thread_id x }
//   }                                  }
//   sarek.launch @k grid(...)          gpu.launch_func @k::@k blocks in (...)
//
// Checks, atomics and the like, which `gpu` has no word for, stay as they are.
#ifndef SAREK_CONVERSION_TOGPU_TOGPU_H
#define SAREK_CONVERSION_TOGPU_TOGPU_H

#include "Conversion/Target.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void convertToGpu(mlir::ModuleOp module, const Target &target);

} // namespace sarek

#endif // SAREK_CONVERSION_TOGPU_TOGPU_H
