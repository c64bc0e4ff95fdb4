// Fusion has one rule: a read of what a loop yields is replaced by the value itself.
//
//   %y = sarek.fused [%n] (%i) { yield f(%x[%i]) }     =>     %z = sarek.fused [%n] (%i) {
//   %z = sarek.fused [%n] (%i) { yield g(%y[%i]) }              yield g(f(%x[%i]))
//                                                             }
//
// It applies in two ways. A loop is copied to each of its reads if that repeats little work, as
// with an iota, or none. Loops over the same space merge into one, which repeats no work and skips
// no check.
#ifndef SAREK_DIALECT_TRANSFORMS_FUSE_H
#define SAREK_DIALECT_TRANSFORMS_FUSE_H

#include "mlir/IR/Operation.h"

namespace sarek {

void fuse(mlir::Operation *root);

/// Only the first of those ways.
void copyCheapLoops(mlir::Operation *root);

/// Why `fuse` left apart two loops, of which the second depends on the first.
llvm::StringRef whyNotFused(mlir::Operation *producer, mlir::Operation *consumer);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_FUSE_H
