// Finds the box of a contribution's space in which its places are affine in its axes.
//
//   x[min(i + 1, n - 1)] for i < n    is    x[i + 1], for all but the last i
//
// Of a min, a max, a select or a remainder it takes the piece that seems to hold in the middle of
// the space, and bounds the axes so that it does hold.
#ifndef SAREK_DIALECT_TRANSFORMS_DERIVATIVES_PLACES_H
#define SAREK_DIALECT_TRANSFORMS_DERIVATIVES_PLACES_H

#include "Dialect/Analysis/Sizes.h"
#include "Dialect/Transforms/Derivatives/Contribution.h"

namespace sarek {

/// A constant plus multiples of axes, of symbols that are the same at every point, and of products
/// of one of each.
struct Form {
  static constexpr int noAxis = -1;
  struct Term {
    int axis;
    /// A constant stands for no symbol.
    Size symbol;
    int64_t factor;
  };

  Form(int64_t constant = 0) : constant(constant) {}
  Form(Term term) : terms({term}) {}

  Form operator+(const Form &other) const;
  Form operator-(const Form &other) const { return *this + other * -1; }
  Form operator*(int64_t factor) const;

  std::optional<int64_t> asConstant() const;
  llvm::SmallVector<int> axes() const;
  /// What `axis` is multiplied by, and the terms that do not have it.
  Form strideOf(int axis) const;
  Form without(int axis) const;
  mlir::Value emit(Emitter &e, mlir::ValueRange point = {}) const;

  llvm::SmallVector<Term, 2> terms;
  int64_t constant = 0;
};

/// A size, without what keeps it from being negative.
mlir::Value unclamped(mlir::Value size);

class Places {
public:
  /// Emits what the symbols need.
  Places(Emitter &e, Contribution contribution);

  /// The form of a size that is defined outside the contribution, taking it not to be negative.
  Form formOfSize(mlir::Value size);
  bool isNeverNegative(Form form) const;

  bool isAffine = true;
  llvm::SmallVector<Form> place, sizes;
  /// The forms hold where no axis is below one of its `least`, each is below all its `limits`, and
  /// none of `conditions` is negative.
  llvm::SmallVector<llvm::SmallVector<Form, 1>> least, limits;
  llvm::SmallVector<Form> conditions;

private:
  using MaybeForm = std::optional<Form>;

  MaybeForm formOf(mlir::Value value);
  Form ofInvariant(mlir::Value value);
  MaybeForm ofLinear(mlir::Operation *op);
  MaybeForm ofPiecewise(mlir::Operation *op);
  MaybeForm ofRemainder(const Form &dividend, mlir::Value divisor);
  /// Bounds the axes so that a condition has one value, `wanted` if possible, and gives that.
  std::optional<bool> pin(mlir::Value condition, std::optional<bool> wanted = {});
  bool requireNotNegative(const Form &form);
  double guess(const Form &form) const;

  Emitter &e;
  Lookahead ahead;
  mlir::IRMapping computed;
  llvm::DenseMap<mlir::Value, MaybeForm> forms;
};

} // namespace sarek

#endif // SAREK_DIALECT_TRANSFORMS_DERIVATIVES_PLACES_H
