// Builds the array ops that have a body, and works out the types of its arguments and the results.
//
//   Value squares = buildMap(b, xs, [](ImplicitLocOpBuilder &b, ValueRange x) {
//     return SmallVector<Value>{arith::MulFOp::create(b, x[0], x[0])};
//   }).getResult(0);
#ifndef SAREK_BUILDERS_H
#define SAREK_BUILDERS_H

#include "Sarek/IR/ArrayOps.h"

namespace sarek {

/// Emits a body's ops, given its arguments, and returns what it yields.
using BodyBuilder = llvm::function_ref<llvm::SmallVector<mlir::Value>(mlir::ImplicitLocOpBuilder &,
                                                                      mlir::ValueRange)>;

// Operands of the wrong types make an op that fails to verify.

MapOp buildMap(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange inputs, BodyBuilder body);

FilterOp buildFilter(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange inputs, BodyBuilder keep);

/// `combine` takes all left values, then all right values, here and in the next two.
ReduceOp buildReduce(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange inputs,
                     mlir::ValueRange neutral, BodyBuilder combine);

/// Inclusive, until `setExclusive(true)`.
ScanOp buildScan(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange inputs, mlir::ValueRange neutral,
                 BodyBuilder combine);

HistOp buildHist(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange into, mlir::ValueRange at,
                 mlir::ValueRange inputs, mlir::ValueRange neutral, BodyBuilder combine);

/// `body` takes the chunks and the accumulators, and yields the accumulators and any arrays to
/// join.
StreamOp buildStream(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange inputs, mlir::ValueRange init,
                     BodyBuilder body);

} // namespace sarek

#endif // SAREK_BUILDERS_H
