// Makes each `scf.for` step by 1, so that its counter cannot wrap past the upper bound.
//
//   scf.for %i = %a to %b step %s    =>    scf.for %k = 0 to ceil((%b - %a) / %s) step 1
//                                            %i = %a + %k * %s
#ifndef SAREK_DIALECT_TRANSFORMS_COUNTITERATIONS_H
#define SAREK_DIALECT_TRANSFORMS_COUNTITERATIONS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void countIterations(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_COUNTITERATIONS_H
