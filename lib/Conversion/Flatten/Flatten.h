// Level 3 to level 4: every memref becomes a flat buffer, and its shape becomes arithmetic.
//
//   sarek.kernel @k(%m: memref<?x?xf32>)    =>    sarek.kernel @k(%m: memref<?xf32>, %h, %w)
//     memref.load %m[%i, %j]                        memref.load %m[%i * %w + %j]
//
// An `i1` is stored as an `i8`. Host functions take and return an array as its buffer followed by
// all of its sizes.
#ifndef SAREK_CONVERSION_FLATTEN_FLATTEN_H
#define SAREK_CONVERSION_FLATTEN_FLATTEN_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

void flatten(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_CONVERSION_FLATTEN_FLATTEN_H
