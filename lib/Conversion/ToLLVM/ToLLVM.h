// Level 4 to the `llvm` and `nvvm` dialects. The module may hold a whole program or any part of it.
#ifndef SAREK_CONVERSION_TOLLVM_TOLLVM_H
#define SAREK_CONVERSION_TOLLVM_TOLLVM_H

#include "Conversion/Target.h"
#include "Conversion/ToLLVM/Numbering.h"

namespace sarek {

mlir::LogicalResult convertToLLVM(mlir::ModuleOp module, const Target &target,
                                  const Numbering &numbering);

} // namespace sarek

#endif // SAREK_CONVERSION_TOLLVM_TOLLVM_H
