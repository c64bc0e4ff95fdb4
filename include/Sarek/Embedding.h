// Sarek's compiler, for programs that have an MLIRContext of their own.
#ifndef SAREK_EMBEDDING_H
#define SAREK_EMBEDDING_H

#include "Sarek/sarek.h"
#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// Registers the passes that `sarek-opt` offers, so that `mlir::parsePassPipeline` knows them.
void registerPasses();

/// `sarekCompile`, for a module whose intrinsics are those of its context's `Registry`. Returns
/// null after a diagnostic. The module is left as it is, and the program needs neither it nor its
/// context afterwards.
SarekProgram *compileModule(SarekDevice *device, mlir::ModuleOp module,
                            llvm::StringRef entry = "main", uint32_t flags = 0);

} // namespace sarek

#endif // SAREK_EMBEDDING_H
