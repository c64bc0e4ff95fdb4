// Emits arrays that are other arrays reshaped, cut or partly overwritten.
#ifndef SAREK_DIALECT_BUILDER_VIEWS_H
#define SAREK_DIALECT_BUILDER_VIEWS_H

#include "Dialect/Builder/Nests.h"

namespace sarek {

/// Whether `op` is in the body of an array op, and so not run by the host.
bool isInBody(mlir::Operation *op);

/// The sum of two sizes, or the largest index if that overflows.
mlir::Value addSizes(Emitter &e, mlir::Value first, mlir::Value second);

/// Likewise for the product of any number.
mlir::Value multiplySizes(Emitter &e, mlir::ValueRange sizes);

/// The product of `sizes`, which is checked not to overflow. That of an array that is never stored
/// may.
mlir::Value countElements(Emitter &e, mlir::ValueRange sizes);

/// Whether `countElements` has checked `count` wherever `user` runs.
bool isElementCount(mlir::Value count, mlir::Operation *user);

/// An array whose elements may be anything. It is a loop that yields zeros, so every step knows
/// what to do with it, but it is marked so that nothing is written if it is stored.
mlir::Value emptyArray(Emitter &e, mlir::Type array, mlir::ValueRange sizes);

/// `source` with other sizes, which have the same product.
mlir::Value reshape(Emitter &e, mlir::Type array, mlir::Value source, mlir::ValueRange sizes);

/// The index in an array of sizes `to` that is as far along, in row-major order, as `at` is in one
/// of sizes `from`. It divides only among the dimensions that differ.
Values reshapeIndex(Emitter &e, mlir::ValueRange at, mlir::ValueRange from, mlir::ValueRange to);

/// `count` rows of `array` from `first`, which must exist.
mlir::Value sliceRows(Emitter &e, mlir::Value array, mlir::Value first, mlir::Value count);

/// `whole` with each element of `part`, which has `sizes`, written at `place(its index)`.
mlir::Value overwrite(Emitter &e, mlir::Value part, mlir::Value whole, mlir::ValueRange sizes,
                      bool isUnique, llvm::function_ref<Values(Values)> place);

/// `array`, with `?` for its outer size.
mlir::RankedTensorType withAnyLength(mlir::Type array);

/// Whether each of `at` is an index within its one of `sizes`.
Scalar isInside(Emitter &e, mlir::ValueRange at, mlir::ValueRange sizes);

/// `value` if it has `type` already, and otherwise a cast of that tensor or memref.
mlir::Value castTo(Emitter &e, mlir::Value value, mlir::Type type);

} // namespace sarek

#endif // SAREK_DIALECT_BUILDER_VIEWS_H
