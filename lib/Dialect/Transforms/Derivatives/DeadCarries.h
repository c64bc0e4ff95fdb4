// Drops what a loop carries only for its own next trip, which upstream keeps. Repeated loops are
// full of that: one that counts trips needs no floats, and one that refills a tape needs no sums.
//
//   %a, %b = scf.for ... (%p = %x, %q = %y) {          %a = scf.for ... (%p = %x) {
//     scf.yield f(%p), g(%q)                     =>      scf.yield f(%p)
//   }                                                  }
//   return %a                                          return %a
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_DEADCARRIES_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_DEADCARRIES_H

#include "mlir/IR/Operation.h"

namespace sarek {

/// Also simplifies, before and after.
void dropDeadCarries(mlir::Operation *root);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_DEADCARRIES_H
