// Makes the shape of every loop's result known before the loop runs.
//
// Afterwards, an array that a body yields is the result of an inner loop whose sizes are defined
// outside the outer one. A size that may differ from row to row is taken from the first row, and
// the others are checked against it.
//
//   sarek.fused [%n] (%i) {               %m = (the size of %row at %i = 0, or 0 with no rows)
//     %row = ...                    =>    sarek.fused [%n] (%i) {
//     sarek.yield %row                      %row = ...
//   }                                       sarek.assert (the size of %row is %m)
//                                           sarek.yield sarek.fused [%m] (%j) { %row[%j] }
//                                         }
#ifndef SAREK_DIALECT_TRANSFORMS_SIZEROWS_H
#define SAREK_DIALECT_TRANSFORMS_SIZEROWS_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void sizeRows(mlir::Operation *root);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_SIZEROWS_H
