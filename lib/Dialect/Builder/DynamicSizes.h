// Upstream's ops that make an array take only the sizes that its type leaves as `?`.
#ifndef SAREK_DIALECT_BUILDER_DYNAMICSIZES_H
#define SAREK_DIALECT_BUILDER_DYNAMICSIZES_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

/// Those of `sizes`, which has one for each dimension, that `type` does not state.
inline Values dynamicSizesOf(mlir::ShapedType type, mlir::ValueRange sizes) {
  Values dynamicSizes;
  for (auto [dimension, size] : llvm::enumerate(sizes))
    if (type.isDynamicDim(dimension))
      dynamicSizes.push_back(size);
  return dynamicSizes;
}

/// A size for each dimension of `type`.
inline Values allSizesOf(Emitter &e, mlir::ShapedType type, mlir::ValueRange dynamicSizes) {
  Values sizes;
  for (auto [dimension, size] : llvm::enumerate(type.getShape()))
    sizes.push_back(type.isDynamicDim(dimension) ? dynamicSizes[type.getDynamicDimIndex(dimension)]
                                                 : e.index(size));
  return sizes;
}

} // namespace sarek

#endif // SAREK_DIALECT_BUILDER_DYNAMICSIZES_H
