// The dialects that pipelines end in, and that source does not use.
#ifndef SAREK_COMPILER_LOWEREDDIALECTS_H
#define SAREK_COMPILER_LOWEREDDIALECTS_H

#include "Conversion/ToSPIRV/ToSPIRV.h"
#include "mlir/Dialect/LLVMIR/NVVMDialect.h"

namespace sarek {

inline void registerLoweredDialects(mlir::DialectRegistry &registry) {
  registry.insert<mlir::LLVM::LLVMDialect, mlir::NVVM::NVVMDialect>();
  registerSpirvDialect(registry);
}

} // namespace sarek

#endif // SAREK_COMPILER_LOWEREDDIALECTS_H
