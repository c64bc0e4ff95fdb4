#include "Conversion/Arithmetic/Stages.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include <limits>

using namespace mlir;
using namespace sarek;

static constexpr double infinity = std::numeric_limits<double>::infinity();

/// Signed division, rounded up or down.
static Value divideRounding(Emitter &e, Scalar a, Scalar b, bool up) {
  Scalar quotient = a / b;
  Scalar inexact = (a - quotient * b).ne(0);
  Scalar signs = a ^ b;
  Scalar step = (inexact & (up ? signs >= 0 : signs < 0)).unsignedTo(a.getType());
  return up ? quotient + step : quotient - step;
}

/// `base` to an unsigned `exponent`, by repeated squaring.
template <typename MultiplyOp>
static Value raise(Emitter &e, Value base, Scalar exponent) {
  auto multiply = [&](Value a, Value b) -> Value { return e.make<MultiplyOp>(a, b); };
  Value power = e.constant(1, base.getType());
  if (APInt known; matchPattern(exponent, m_ConstantInt(&known))) {
    for (unsigned bit = 0; bit < known.getActiveBits(); ++bit) {
      base = bit > 0 ? multiply(base, base) : base;
      power = known[bit] ? multiply(power, base) : power;
    }
    return power;
  }
  return e.loopWhile(
      Values{power, base, exponent}, [&](Values state) { return inAnyLane(e, e(state[2]).ne(0)); },
      [&](Values state) -> Values {
        Scalar odd = (e(state[2]) & 1).ne(0);
        return {e.select(odd, multiply(state[0], state[1]), state[0]), multiply(state[1], state[1]),
                e(state[2]) >> 1};
      })[0];
}

static Value integerPower(Emitter &e, Scalar base, Scalar exponent) {
  // To halve an `i1` would be an oversized shift.
  if (getElementTypeOrSelf(exponent).isInteger(1))
    exponent = exponent.signedTo(shapedLike(exponent, e.getI8Type()));
  // Only 1 and -1 have an integer reciprocal, and for them only the exponent's parity matters.
  Scalar negative = exponent < 0;
  Value power = raise<arith::MulIOp>(e, base, e.select(negative, exponent & 1, exponent));
  return e.select(~negative | base.eq(1) | base.eq(-1), power, 0);
}

/// `base` to a signed `exponent`. Each multiplication adds to the error.
static Real multiplyOut(Real base, Scalar exponent) {
  Emitter &e = base.emitter();
  Scalar negative = exponent < 0;
  Scalar magnitude = e.select(negative, e.constant(0, exponent.getType()) - exponent, exponent);
  Real power(e, raise<arith::MulFOp>(e, base, magnitude));
  return power.unless(negative, power.like(1) / power);
}

bool sarek::isSmallExponent(double exponent) {
  return llvm::is_contained({-1.0, 0.0, 1.0, 2.0, 3.0, 4.0}, exponent);
}

static Value floatToIntegerPower(Real base, Scalar exponent, bool approximate) {
  Emitter &e = base.emitter();
  exponent = exponent.signedTo(shapedLike(exponent, e.getI64Type()));
  APInt known;
  bool small =
      matchPattern(exponent, m_ConstantInt(&known)) && isSmallExponent(known.signedRoundToDouble());
  if (small || approximate) {
    Real wide = holdsHalves(base.getType()) ? base.to(e.getF32Type()) : base;
    return multiplyOut(wide, exponent).to(base.element());
  }
  if (!base.element().isF64())
    return multiplyOut(base.to(e.getF64Type()), exponent).to(base.element());
  // The sign comes from the integer, which may lose its parity as a float.
  Real magnitude(
      e, e.make<math::PowFOp>(base.abs(), e.make<arith::SIToFPOp>(base.getType(), exponent)));
  return magnitude.unless((exponent & 1).ne(0), magnitude.withSignOf(base));
}

static Values floatPower(Real base, Value exponent) {
  APFloat known(0.0);
  if (!matchPattern(exponent, m_ConstantFloat(&known)) || !isSmallExponent(known.convertToDouble()))
    return {};
  Emitter &e = base.emitter();
  auto count = static_cast<int64_t>(known.convertToDouble());
  Scalar whole = e.constant(count, shapedLike(base, e.getI64Type()));
  return {floatToIntegerPower(base, whole, /*approximate=*/false)};
}

Values sarek::expandCompoundOp(Emitter &e, Operation *op, const Target &) {
  auto integer = [&](unsigned operand) { return e(op->getOperand(operand)); };
  auto real = [&](unsigned operand) { return Real(e, op->getOperand(operand)); };

  return TypeSwitch<Operation *, Values>(op)
      .Case<arith::CeilDivSIOp, arith::FloorDivSIOp>([&](auto) -> Values {
        return {divideRounding(e, integer(0), integer(1), isa<arith::CeilDivSIOp>(op))};
      })
      .Case([&](arith::CeilDivUIOp divide) -> Values {
        Scalar quotient = integer(0).floorDiv(integer(1));
        return {quotient + (quotient * integer(1)).ne(integer(0)).unsignedTo(divide.getType())};
      })
      // Upstream's pattern does not take `index`.
      .Case([&](arith::AddUIExtendedOp) -> Values {
        Scalar sum = integer(0) + integer(1);
        return {sum, sum.isBelow(integer(0))};
      })
      .Case([&](math::IPowIOp) -> Values { return {integerPower(e, integer(0), integer(1))}; })
      .Case([&](math::FPowIOp) -> Values {
        return {floatToIntegerPower(real(0), integer(1), allowsApproximation(op))};
      })
      .Case([&](math::PowFOp) { return floatPower(real(0), real(1)); })
      .Case([&](math::ClampFOp clamp) -> Values {
        Value capped = e.make<arith::MinimumFOp>(real(0), clamp.getMax(), clamp.getFastmath());
        return {e.make<arith::MaximumFOp>(capped, clamp.getMin(), clamp.getFastmath())};
      })
      .Case([&](math::SincosOp both) -> Values {
        return {e.make<math::SinOp>(real(0), both.getFastmath()),
                e.make<math::CosOp>(real(0), both.getFastmath())};
      })
      .Case([&](math::IsNaNOp) -> Values { return {real(0).isNaN()}; })
      .Case([&](math::IsInfOp) -> Values { return {real(0).abs().eq(infinity)}; })
      .Case([&](math::IsFiniteOp) -> Values { return {real(0).abs() < infinity}; })
      .Case([&](math::IsNormalOp) -> Values {
        Real size = real(0).abs();
        APFloat smallest = APFloat::getSmallestNormalized(size.element().getFloatSemantics());
        Scalar largeEnough = size >= smallest.convertToDouble();
        return {largeEnough & (size < infinity)};
      })
      .Default([](Operation *) { return Values(); });
}
