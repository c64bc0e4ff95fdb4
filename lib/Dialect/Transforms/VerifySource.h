// The first step: refuses ops and types that are not part of the language, so that no later step
// meets them.
#ifndef SAREK_DIALECT_TRANSFORMS_VERIFYSOURCE_H
#define SAREK_DIALECT_TRANSFORMS_VERIFYSOURCE_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

mlir::LogicalResult verifySource(mlir::ModuleOp module);

/// Whether the language has this op, and the types that it makes. Ops inside it are not looked at.
bool isSource(mlir::Operation *op);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_VERIFYSOURCE_H
