#include "Dialect/Builder/Real.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <numbers>

using namespace mlir;
using namespace sarek;

using Predicate = arith::CmpFPredicate;

template <typename Op, typename... Operands>
static Real apply(const Real &first, Operands... rest) {
  Emitter &e = first.emitter();
  // A braced list, so that literals are emitted from left to right with any compiler.
  Values operands{first, first.like(rest)...};
  return {e, e.make<Op>(TypeRange(first.getType()), operands)};
}

FloatType Real::element() const { return cast<FloatType>(getElementTypeOrSelf(getType())); }

Real Real::like(Operand operand) const {
  if (operand.value)
    return {*owner, operand.value};
  TypedAttr number = owner->getFloatAttr(element(), operand.literal);
  if (auto vector = dyn_cast<VectorType>(getType()))
    number = DenseElementsAttr::get(vector, number);
  return {*owner, owner->make<arith::ConstantOp>(number)};
}

Real Real::operator+(Operand other) const { return apply<arith::AddFOp>(*this, other); }
Real Real::operator-(Operand other) const { return apply<arith::SubFOp>(*this, other); }
Real Real::operator*(Operand other) const { return apply<arith::MulFOp>(*this, other); }
Real Real::operator/(Operand other) const { return apply<arith::DivFOp>(*this, other); }
Real Real::operator-() const { return apply<arith::NegFOp>(*this); }
Real Real::abs() const { return apply<math::AbsFOp>(*this); }
Real Real::sqrt() const { return apply<math::SqrtOp>(*this); }
Real Real::withSignOf(Real other) const { return apply<math::CopySignOp>(*this, other); }

Real Real::fma(Operand factor, Operand addend) const {
  return apply<math::FmaOp>(*this, factor, addend);
}

Scalar Real::compare(Predicate predicate, Operand other) const {
  return {*owner, owner->make<arith::CmpFOp>(predicate, *this, like(other))};
}

Scalar Real::operator<(Operand other) const { return compare(Predicate::OLT, other); }
Scalar Real::operator>(Operand other) const { return compare(Predicate::OGT, other); }
Scalar Real::operator>=(Operand other) const { return compare(Predicate::OGE, other); }
Scalar Real::eq(Operand other) const { return compare(Predicate::OEQ, other); }
Scalar Real::ne(Operand other) const { return compare(Predicate::ONE, other); }
Scalar Real::isNaN() const { return compare(Predicate::UNO, *this); }

Real Real::unless(Value condition, Operand other) const {
  return {*owner, owner->make<arith::SelectOp>(condition, like(other), *this)};
}

Real Real::to(FloatType type) const {
  if (type == element())
    return *this;
  if (type.getWidth() == element().getWidth())
    return to(owner->getF32Type()).to(type);
  Type result = shapedLike(*this, type);
  if (type.getWidth() < element().getWidth())
    return {*owner, owner->make<arith::TruncFOp>(result, *this)};
  return {*owner, owner->make<arith::ExtFOp>(result, *this, arith::FastMathFlagsAttr())};
}

Scalar Real::bits() const {
  Type integer = shapedLike(*this, owner->getIntegerType(element().getWidth()));
  return {*owner, owner->make<arith::BitcastOp>(integer, *this)};
}

Real Real::withBits(Value bits) const {
  return {*owner, owner->make<arith::BitcastOp>(getType(), bits)};
}

Type sarek::shapedLike(Value value, Type element) {
  auto vector = dyn_cast<VectorType>(value.getType());
  return vector ? vector.clone(element) : element;
}

Real sarek::polynomial(Real x, ArrayRef<double> coefficients, bool fused) {
  Real sum = x.like(coefficients.back());
  for (double coefficient : llvm::reverse(coefficients.drop_back()))
    sum = fused ? sum.fma(x, coefficient) : sum * x + coefficient;
  return sum;
}

std::pair<Real, Real> sarek::splitNearOne(Real x) {
  Emitter &e = x.emitter();
  Scalar bits = x.bits();
  Value fractionBits = e.constant(x.element().getFPMantissaWidth() - 1, bits.getType());
  Scalar aboveLeast = bits - x.like(std::numbers::sqrt2 / 2).bits();
  Scalar k = e(e.make<arith::ShRSIOp>(aboveLeast, fractionBits));
  Real mantissa = x.withBits(bits - (k << fractionBits));
  return {mantissa, Real(e, e.make<arith::SIToFPOp>(x.getType(), k))};
}
