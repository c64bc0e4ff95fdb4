// Removes records, tuples and variants, so that no later step has to know of them.
//
//   %p = memref.load %points[%i] : memref<?x!Point>
//   %y = sarek.get %p["y"] : !Point
//
// becomes
//
//   %word = memref.load %points[%i, %c1] : memref<?x2xi32>
//   %y = arith.bitcast %word : i32 to f32
//
// A value becomes its scalars (see ScalarForm.h), and a tensor becomes a tensor for each of them.
// Memrefs, and the arguments and results of functions, keep C's bytes (see PackedArrays.h).
//
// This runs once checks are explicit and calls are inlined.
#ifndef SAREK_DIALECT_TRANSFORMS_SPLITAGGREGATES_H
#define SAREK_DIALECT_TRANSFORMS_SPLITAGGREGATES_H

#include "mlir/IR/BuiltinOps.h"

namespace sarek {

mlir::LogicalResult splitAggregates(mlir::ModuleOp module);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_SPLITAGGREGATES_H
