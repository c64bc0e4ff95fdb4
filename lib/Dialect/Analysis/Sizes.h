// Where the size of an array comes from.
#ifndef SAREK_DIALECT_ANALYSIS_SIZES_H
#define SAREK_DIALECT_ANALYSIS_SIZES_H

#include "mlir/IR/Value.h"

namespace sarek {

/// A value, a dimension of an array, or a constant.
struct Size {
  /// These look through the ops that keep a size, as far back as they can.
  static Size of(mlir::Value value);
  static Size of(mlir::Value array, int64_t dimension);

  bool isConstant() const { return !value; }
  bool isDimension() const { return value && number >= 0; }
  bool operator==(const Size &) const = default;

  mlir::Value value;
  /// The constant, the dimension, or -1.
  int64_t number = -1;
};

/// Whether `value` is defined outside the regions of `op`.
bool isDefinedOutside(mlir::Value value, mlir::Operation *op);

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_SIZES_H
