// Floats whose operators emit ops, as `Scalar` does for integers. Nothing here folds, and no op has
// fast-math flags, so the code that is emitted rounds exactly as it reads.
#ifndef SAREK_DIALECT_BUILDER_REAL_H
#define SAREK_DIALECT_BUILDER_REAL_H

#include "Dialect/Builder/Emitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

namespace sarek {

/// A float, or a vector of them. Comparisons are false for NaN.
class Real : public mlir::Value {
public:
  /// A value, or a literal that takes the type of the `Real` that it meets.
  struct Operand {
    Operand(const Real &real) : value(real) {}
    Operand(double literal) : literal(literal) {}
    mlir::Value value;
    double literal = 0;
  };

  Real(Emitter &emitter, mlir::Value value) : Value(value), owner(&emitter) {}

  Emitter &emitter() const { return *owner; }
  mlir::FloatType element() const;
  /// An operand, in this value's type.
  Real like(Operand operand) const;

  Real operator+(Operand other) const;
  Real operator-(Operand other) const;
  Real operator*(Operand other) const;
  Real operator/(Operand other) const;
  Real operator-() const;
  /// `this * factor + addend`, rounded once.
  Real fma(Operand factor, Operand addend) const;
  Real abs() const;
  Real sqrt() const;
  Real withSignOf(Real other) const;

  Scalar operator<(Operand other) const;
  Scalar operator>(Operand other) const;
  Scalar operator>=(Operand other) const;
  Scalar eq(Operand other) const;
  Scalar ne(Operand other) const;
  Scalar isNaN() const;

  /// This value, but `other` where the condition holds.
  Real unless(mlir::Value condition, Operand other) const;

  /// Extends or rounds to another element type.
  Real to(mlir::FloatType type) const;
  Scalar bits() const;
  /// The float of this type that has the given bits.
  Real withBits(mlir::Value bits) const;

private:
  Scalar compare(mlir::arith::CmpFPredicate predicate, Operand other) const;

  Emitter *owner;
};

/// By Horner's rule, with the constant term first. Each step is one `fma` if `fused`.
Real polynomial(Real x, llvm::ArrayRef<double> coefficients, bool fused);

/// A positive normal number as m and k in m 2^k, with m within a factor of sqrt 2 of 1.
std::pair<Real, Real> splitNearOne(Real x);

/// The scalar or vector type that has the shape of `value` and the given element.
mlir::Type shapedLike(mlir::Value value, mlir::Type element);

} // namespace sarek

#endif // SAREK_DIALECT_BUILDER_REAL_H
