// Drops the checks that cannot fail, and tests others once, on the host, for a whole loop.
//
//   sarek.launch @k range(%n) args(%x)     =>     scf.if %n <= dim(%x) {
//                                                   sarek.launch @k_proven range(%n) args(%x)
//   sarek.kernel @k(%x) {                         } else {
//     load %x[check(global_id)]                     sarek.launch @k range(%n) args(%x)
//   }                                             }
//
// The copy has none of the checks that the test proves. The original runs when the test fails, and
// reports the exact error, if there is one. An outermost `sarek.fused` is treated as a launch is.
//
// These run after fusion, while checks are still values.
#ifndef SAREK_DIALECT_TRANSFORMS_PROVECHECKS_H
#define SAREK_DIALECT_TRANSFORMS_PROVECHECKS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

/// Only drops checks, and only those whose proofs survive when loops are fused or hoisted.
void proveChecks(mlir::ModuleOp module);

/// Drops checks, and adds tests and copies. Nothing may move a read to an earlier place afterwards.
void hoistChecks(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_PROVECHECKS_H
