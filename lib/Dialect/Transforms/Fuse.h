// Fusion has one rule: a read of what a loop yields is replaced by the value itself.
//
//   %y = sarek.fused [%n] (%i) { yield f(%x[%i]) }     =>     %z = sarek.fused [%n] (%i) {
//   %z = sarek.fused [%n] (%i) { yield g(%y[%i]) }              yield g(f(%x[%i]))
//                                                             }
//
// It applies in two ways. A loop that costs no more than reading its result, such as an iota, is
// copied to each read. Loops over the same space merge into one, which repeats no work and skips no
// check.
#ifndef SAREK_DIALECT_TRANSFORMS_FUSE_H
#define SAREK_DIALECT_TRANSFORMS_FUSE_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void fuse(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_FUSE_H
