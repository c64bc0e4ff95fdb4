// Level 4 to the `llvm` and `nvvm` dialects. The module may hold a whole program or any part of it.
#ifndef SAREK_CONVERSION_TOLLVM_TOLLVM_H
#define SAREK_CONVERSION_TOLLVM_TOLLVM_H

#include "Conversion/Target.h"
#include "Conversion/ToLLVM/Numbering.h"

namespace sarek {

/// `host` is the processor that runs host functions when the target is a GPU.
mlir::LogicalResult convertToLLVMWithHost(mlir::ModuleOp module, const Target &target,
                                          const Target &host, const Numbering &numbering);

inline mlir::LogicalResult convertToLLVM(mlir::ModuleOp module, const Target &target,
                                         const Numbering &numbering) {
  return convertToLLVMWithHost(module, target, Target::host(), numbering);
}

} // namespace sarek

#endif // SAREK_CONVERSION_TOLLVM_TOLLVM_H
