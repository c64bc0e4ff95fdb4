// Which sizes are equal, going by the `sarek.assert`s that have been passed.
#ifndef SAREK_DIALECT_ANALYSIS_SIZEEQUALITIES_H
#define SAREK_DIALECT_ANALYSIS_SIZEEQUALITIES_H

#include "Dialect/Analysis/Sizes.h"
#include "mlir/IR/Operation.h"

namespace sarek {

class SizeEqualities {
public:
  SizeEqualities() = default;
  /// What is known just before `op`.
  explicit SizeEqualities(mlir::Operation *op);

  /// Learns from `op`, if it asserts that two values are equal.
  void pass(mlir::Operation *op);

  bool areEqual(mlir::ValueRange a, mlir::ValueRange b);
  /// Whether `array` has exactly these sizes.
  bool hasSizes(mlir::Value array, mlir::ValueRange sizes);

private:
  using Key = std::pair<mlir::Value, int64_t>;
  Key leader(Size size);

  llvm::DenseMap<Key, Key> equalTo;
};

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_SIZEEQUALITIES_H
