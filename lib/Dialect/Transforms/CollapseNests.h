// Moves out of a loop what is the same at every point, and joins perfect nests of maps.
//
//   sarek.fused [%n] (%i) {                      sarek.assert (%n == 0 or %same)
//     sarek.assert %same                   =>    sarek.fused [%n, %m] (%i, %j) { ... }
//     sarek.yield sarek.fused [%m] (%j) { ... }
//   }
#ifndef SAREK_DIALECT_TRANSFORMS_COLLAPSENESTS_H
#define SAREK_DIALECT_TRANSFORMS_COLLAPSENESTS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void collapseNests(mlir::Operation *root);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_COLLAPSENESTS_H
