// Arrays of aggregates in C's layout: arrays of words, with one more dimension for each element.
#ifndef SAREK_DIALECT_TRANSFORMS_PACKEDARRAYS_H
#define SAREK_DIALECT_TRANSFORMS_PACKEDARRAYS_H

#include "Dialect/Transforms/ScalarForm.h"

namespace sarek {

/// `memref<?x!Point>` gives `memref<?x2xi32>`, and a tensor likewise. A bare `!Point` gives
/// `tensor<2xi32>`. The layout of a memref must be strided.
mlir::ShapedType packedType(mlir::Type type);

/// The scalars of one element of a packed tensor or memref.
Values readPacked(Emitter &e, ScalarForms &forms, mlir::Type aggregate, mlir::Value packed,
                  mlir::ValueRange indices);
void writePacked(Emitter &e, ScalarForms &forms, mlir::Type aggregate, mlir::ValueRange scalars,
                 mlir::Value buffer, mlir::ValueRange indices);

/// Between a packed tensor and the parts of a value of `type`: the scalars of an aggregate, or a
/// tensor for each scalar of a tensor of them.
Values unpackTensor(Emitter &e, ScalarForms &forms, mlir::Type type, mlir::Value packed);
mlir::Value packTensor(Emitter &e, ScalarForms &forms, mlir::Type type, mlir::ValueRange parts);

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_PACKEDARRAYS_H
