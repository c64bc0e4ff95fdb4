// Leaves only the sorts that have schedules: those of a few arrays of scalars.
//
//   %k, %r = sarek.sort ins(%keys, %rows)  =>  %k, %order = sarek.sort ins(%keys, iota)
//                                              %r = sarek.fused (%i, %j) { %rows[%order[%i], %j] }
#ifndef SAREK_CONVERSION_ARRAYSTONESTS_SORTSTONESTS_H
#define SAREK_CONVERSION_ARRAYSTONESTS_SORTSTONESTS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void sortsToNests(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_CONVERSION_ARRAYSTONESTS_SORTSTONESTS_H
