// Level 1 to level 2 for the ops that only see elements in other places. Each becomes a loop so
// cheap that fusion copies it to its reads.
//
//   %t = sarek.transpose %m    =>    %t = sarek.fused [%columns, %rows] (%i, %j) { %m[%j, %i] }
#ifndef SAREK_CONVERSION_ARRAYSTONESTS_VIEWSTONESTS_H
#define SAREK_CONVERSION_ARRAYSTONESTS_VIEWSTONESTS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void viewsToNests(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_CONVERSION_ARRAYSTONESTS_VIEWSTONESTS_H
