// Erases the kernels that nothing launches, and the arguments that a kernel does not use.
#ifndef SAREK_DIALECT_TRANSFORMS_TRIMKERNELS_H
#define SAREK_DIALECT_TRANSFORMS_TRIMKERNELS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void trimKernels(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_TRIMKERNELS_H
