// Level 1 to level 2 for `filter`, `scatter`, `hist` and `stream`.
//
//   %k = sarek.filter ins(%x) {...}    =>    %all, %count = sarek.fused [%n] (%i) {
//                                              %before = sarek.prefix exclusive (%keep ? 1 : 0) {+}
//                                              sarek.emit unique at(%keep ? %before : -1)
//                                              ins(%x[%i])
//                                              ...
//                                            }
//                                            %k = the first %count elements of %all
//
// A `scatter` or a `hist` is a loop around one `sarek.emit`, and a `stream` an `scf.for` over
// slices.
#ifndef SAREK_CONVERSION_ARRAYSTONESTS_MOVESTONESTS_H
#define SAREK_CONVERSION_ARRAYSTONESTS_MOVESTONESTS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void movesToNests(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_CONVERSION_ARRAYSTONESTS_MOVESTONESTS_H
