// Which values have derivatives that matter.
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_ACTIVITY_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_ACTIVITY_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

/// For each value under an op, those that change smoothly with it. The bits of a float are followed
/// through integers too, so that a float made from them is noticed.
class Flow {
public:
  /// A use for which `isCut` holds passes nothing on.
  explicit Flow(mlir::Operation *root, llvm::function_ref<bool(mlir::OpOperand &)> isCut = nullptr);

  llvm::DenseSet<mlir::Value> downstreamOf(mlir::ValueRange values) const;
  llvm::DenseSet<mlir::Value> upstreamOf(mlir::ValueRange values) const;

private:
  llvm::DenseMap<mlir::Value, Values> next, previous;
};

/// A value is active if it depends on an input whose derivative is given or wanted, and an output
/// of that kind depends on it.
class Activity {
public:
  Activity(mlir::Operation *root, mlir::ValueRange inputs, mlir::ValueRange outputs);

  bool has(mlir::Value value) const { return active.contains(value); }
  bool hasAnyResultOf(mlir::Operation *op) const;

private:
  llvm::DenseSet<mlir::Value> active;
};

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_ACTIVITY_H
