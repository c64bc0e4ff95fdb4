// The operator of a reduction or a scan. Several that share a loop act as one, side by side.
#ifndef SAREK_CONVERSION_NESTSTOKERNELS_OPERATOR_H
#define SAREK_CONVERSION_NESTSTOKERNELS_OPERATOR_H

#include "Dialect/Builder/Emitter.h"

namespace sarek {

class Operator {
public:
  /// Adds the components of a `sarek.prefix` or a `sarek.total`.
  void append(mlir::Block &body, mlir::ValueRange neutral, bool commutative);

  Values operator()(Emitter &e, mlir::ValueRange left, mlir::ValueRange right) const;

  const Values &neutral() const { return neutralValues; }
  mlir::TypeRange types() const { return mlir::ValueRange(neutralValues).getTypes(); }
  bool isCommutative() const { return allCommute; }
  /// Whether it has checks or loops, and so must not be given values that are not neighbours.
  bool mayFail() const;
  /// In additions.
  unsigned arithmetic() const;
  /// The bytes of all components together.
  unsigned bytes() const;

  // These are for lists of several totals, one after another.

  Values neutral(size_t count) const;
  mlir::ValueRange pick(mlir::ValueRange totals, size_t number) const {
    return totals.slice(number * neutralValues.size(), neutralValues.size());
  }
  Values sideBySide(Emitter &e, mlir::ValueRange left, mlir::ValueRange right) const;

private:
  llvm::SmallVector<mlir::Block *> bodies;
  Values neutralValues;
  bool allCommute = true;
};

/// Combines neighbours, then neighbouring pairs, and so on.
Values combineAsTree(llvm::ArrayRef<Values> items,
                     llvm::function_ref<Values(const Values &, const Values &)> combine);

} // namespace sarek

#endif // SAREK_CONVERSION_NESTSTOKERNELS_OPERATOR_H
