// The least and greatest values of integers, as far as their definitions show. A vector register
// holds twice as many 32-bit numbers as 64-bit ones, so it pays to know which indices fit.
#ifndef SAREK_CONVERSION_VECTORIZE_RANGES_H
#define SAREK_CONVERSION_VECTORIZE_RANGES_H

#include "mlir/Interfaces/InferIntRangeInterface.h"

namespace sarek {

class Ranges {
public:
  explicit Ranges(mlir::Operation *function);

  mlir::ConstantIntRanges of(mlir::Value integer) const;
  bool fitsInt32(mlir::Value integer) const;
  bool isNotNegative(mlir::Value integer) const { return of(integer).smin().isNonNegative(); }

private:
  void visit(mlir::Operation *op);

  llvm::DenseMap<mlir::Value, mlir::ConstantIntRanges> known;
};

} // namespace sarek

#endif // SAREK_CONVERSION_VECTORIZE_RANGES_H
