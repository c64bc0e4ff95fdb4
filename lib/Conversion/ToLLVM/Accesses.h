// Lowers what code does to flat buffers that it can address directly.
#ifndef SAREK_CONVERSION_TOLLVM_ACCESSES_H
#define SAREK_CONVERSION_TOLLVM_ACCESSES_H

#include "Conversion/ToLLVM/LLVMEmitter.h"

namespace sarek {

/// Lowers `op` if it is a load, a store, an atomic, a stack array or a cast. `deviceScope` is
/// LLVM's name for the scope of all of a device's threads.
bool lowerAccess(LLVMEmitter &e, mlir::Operation *op, llvm::StringRef deviceScope);

/// Turns the atomic updates that have no instruction into compare-and-swap loops.
void expandAtomics(mlir::Operation *root);

} // namespace sarek

#endif // SAREK_CONVERSION_TOLLVM_ACCESSES_H
