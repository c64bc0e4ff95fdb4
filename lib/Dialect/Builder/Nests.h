// Emits `sarek.fused` loops, and the arrays that are only index arithmetic.
#ifndef SAREK_DIALECT_BUILDER_NESTS_H
#define SAREK_DIALECT_BUILDER_NESTS_H

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/NestOps.h"

namespace sarek {

/// A loop over `sizes` whose `body` takes the indices and gives what to yield.
FusedOp emitFused(Emitter &e, mlir::ValueRange sizes, mlir::TypeRange results,
                  llvm::function_ref<Values(Values)> body);

/// The array whose element at each index is `element(index)`. Its rank may be 0.
mlir::Value tabulate(Emitter &e, mlir::Type array, mlir::ValueRange sizes,
                     llvm::function_ref<mlir::Value(Values)> element);

/// The size of `array` along `dimension`, from as far back as it can be traced.
mlir::Value tracedSize(Emitter &e, mlir::Value array, unsigned dimension);

/// The indices of point `number` of a space, last index fastest.
Values delinearize(Emitter &e, Scalar number, mlir::ValueRange sizes);
/// The inverse: the number of `at` among the indices below `sizes`.
Scalar positionOf(Emitter &e, mlir::ValueRange at, mlir::ValueRange sizes);

/// An unchecked `tensor.extract`.
mlir::Value elementAt(Emitter &e, mlir::Value array, mlir::ValueRange indices);

/// The rows of `array` at the indices that a sort has put in `order`.
mlir::Value reorder(Emitter &e, mlir::Value array, mlir::Value order);

/// The element of `array` at `outer`, or the smaller array there if it has more dimensions.
mlir::Value rowAt(Emitter &e, mlir::Value array, mlir::ValueRange outer);
Values rowsAt(Emitter &e, mlir::ValueRange arrays, mlir::ValueRange outer);

/// The length of `arrays`, which are checked to agree.
mlir::Value commonLength(Emitter &e, mlir::ValueRange arrays);

/// Moves the ops of `body` to where `e` emits, and gives what it yields.
Values moveBody(Emitter &e, mlir::Block &body, mlir::ValueRange arguments);

/// `value` as a type that is more or less exact about its sizes, which are checked.
mlir::Value conform(Emitter &e, mlir::Value value, mlir::Type type);
Values conform(Emitter &e, mlir::ValueRange values, mlir::TypeRange types);

} // namespace sarek

#endif // SAREK_DIALECT_BUILDER_NESTS_H
