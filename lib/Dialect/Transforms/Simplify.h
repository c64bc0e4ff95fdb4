// The clean-up between steps: upstream's canonicalisation and common subexpression elimination.
#ifndef SAREK_DIALECT_TRANSFORMS_SIMPLIFY_H
#define SAREK_DIALECT_TRANSFORMS_SIMPLIFY_H

#include "mlir/IR/Operation.h"

namespace sarek {

void simplify(mlir::Operation *root);

/// Erases the ops under `block` that nothing needs.
void eraseDeadOps(mlir::Block &block);

/// Moves scalar work that is the same at every point out of `sarek.fused` loops.
void hoistInvariants(mlir::Operation *root);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_SIMPLIFY_H
