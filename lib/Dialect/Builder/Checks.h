// The run-time checks that more than one step emits, so that each has one wording.
#ifndef SAREK_DIALECT_BUILDER_CHECKS_H
#define SAREK_DIALECT_BUILDER_CHECKS_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

/// `index`, once it is known to be below `size`.
mlir::Value checkIndex(Emitter &e, mlir::Value index, mlir::Value size);

void assertSameLength(Emitter &e, mlir::Value first, mlir::Value other);
bool isLengthAssertion(mlir::Operation *op);
void assertNotNegative(Emitter &e, mlir::Value size);

/// Asserts that `sizes` are those of `type` wherever it has a constant one.
void assertFitsType(Emitter &e, mlir::ValueRange sizes, mlir::ShapedType type);

} // namespace sarek

#endif // SAREK_DIALECT_BUILDER_CHECKS_H
