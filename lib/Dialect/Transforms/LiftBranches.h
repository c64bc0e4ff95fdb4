// Makes deep nests of branches shallow. MLIR finds a branch's effects by walking all that is in
// it, so each pass over a nest takes time in proportion to its length times its depth.
//
//   %r = scf.if %a { A } else {          %s, %reached = scf.if %a { A, false } else {
//     scf.if %b { B } else {        =>     scf.if %b { B, false } else { 0, true }
//       scf.if %c { ... }                }
//     }                                  %r = scf.if %reached { scf.if %c { ... } } else { %s }
//   }
//
// The numbers that the lifted branch uses are yielded with `%reached`. What followed it on the way
// out is copied after it.
#ifndef SAREK_DIALECT_TRANSFORMS_LIFTBRANCHES_H
#define SAREK_DIALECT_TRANSFORMS_LIFTBRANCHES_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void liftDeepBranches(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_LIFTBRANCHES_H
