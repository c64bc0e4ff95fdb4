// Which bits of a value may differ between threads. Counting bits, not whole values, shows that
// `thread / 32` and `thread < 64` are the same across a subgroup.
#ifndef SAREK_DIALECT_ANALYSIS_VARYINGBITS_H
#define SAREK_DIALECT_ANALYSIS_VARYINGBITS_H

#include "mlir/IR/Operation.h"

namespace sarek {

struct VaryingBits {
  static constexpr uint64_t all = ~uint64_t{0};
  /// A memref varies in this bit alone if threads have different memory of the same shape.
  static constexpr uint64_t address = 1;

  static VaryingBits uniform() { return {}; }
  static VaryingBits varyingIf(bool differs) { return {.varying = differs ? all : 0}; }
  static VaryingBits constant(uint64_t value) { return {.ones = value, .isConstant = true}; }

  /// The result of an op with no regions, whose value depends only on its operands.
  static VaryingBits of(mlir::Operation *op, llvm::ArrayRef<VaryingBits> operands);

  VaryingBits plus(VaryingBits other) const;
  /// This value times any uniform number.
  VaryingBits anyMultiple() const;
  /// A value that is either of two. It is coarse, so that loops settle quickly.
  VaryingBits join(VaryingBits other) const;
  /// Drops the bits that the type does not have.
  VaryingBits as(mlir::Type type) const;

  auto operator<=>(const VaryingBits &) const = default;

  uint64_t varying = 0;
  /// The bits that may be set; all of them are, in a constant.
  uint64_t ones = all;
  bool isConstant = false;
};

/// The bits of a scalar or of a vector's element: 64 for `index`.
unsigned bitWidth(mlir::Type type);

} // namespace sarek

#endif // SAREK_DIALECT_ANALYSIS_VARYINGBITS_H
