// Which ops on floats a shader may keep, and what stands for the others.
#include "Conversion/Arithmetic/Stages.h"

#include "Conversion/Arithmetic/Vulkan/Functions.h"
#include "Dialect/Analysis/VaryingBits.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace sarek;
using namespace sarek::shader;

//===----------------------------------------------------------------------===//
// Without f64
//===----------------------------------------------------------------------===//

/// An integer rounded to odd in `f32`, after which rounding to a half does no harm.
static Real integerToOddSingle(Emitter &e, Scalar integer, bool isSigned) {
  Type type = integer.getType();
  Scalar size = isSigned ? e(e.make<math::AbsIOp>(integer)) : integer;
  Scalar zeros = e(e.make<math::CountLeadingZerosOp>(size));
  Scalar excess = (e.constant(bitWidth(integer.getType()) - 24, type) - zeros).max(0);
  Scalar lost = (e.constant(1, type) << excess) - 1, kept = ~lost;
  Real odd(e, e.make<arith::UIToFPOp>(e.getF32Type(), (size | ((size & lost) + lost)) & kept));
  if (!isSigned)
    return odd;
  Scalar isNegative = integer < 0;
  return odd.unless(isNegative, -odd);
}

Values sarek::avoidDoubles(Emitter &e, Operation *op, const Target &) {
  auto type = dyn_cast<FloatType>(op->getResult(0).getType());
  if (!type)
    return {};
  auto widened = [&](unsigned operand) {
    return Real(e, op->getOperand(operand)).to(holdsHalves(type) ? e.getF32Type() : type);
  };
  if (isa<math::FmaOp>(op) && holdsHalves(type)) {
    Real a = widened(0), b = widened(1), c = widened(2);
    return {a.fma(b, c).to(type)};
  }
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op) && type.isBF16() &&
      bitWidth(op->getOperand(0).getType()) > 16)
    return {integerToOddSingle(e, e(op->getOperand(0)), isa<arith::SIToFPOp>(op)).to(type)};
  if (isa<math::FPowIOp>(op) && !allowsApproximation(op)) {
    APInt known;
    if (!matchPattern(op->getOperand(1), m_ConstantInt(&known)) ||
        !isSmallExponent(known.signedRoundToDouble()))
      return {pow(widened(0), e(op->getOperand(1))).to(type)};
  }
  return {};
}

//===----------------------------------------------------------------------===//
// Floats
//===----------------------------------------------------------------------===//

/// A driver's own conversion may round toward zero, as lavapipe's does.
static Value roundToHalf(Real single) {
  Emitter &e = single.emitter();
  Real size = single.abs();
  Scalar bits = size.bits(), isOdd = (bits >> 13) & 1;
  constexpr int rebias = (127 - 15) << 23;
  Scalar normal = ((bits + (0xfff - rebias) + isOdd) >> 13).min(0x7c00);
  Scalar subnormal = toInteger(native<math::RoundEvenOp>(size * 0x1p24));
  Scalar half = e.select(size < 0x1p-14, subnormal, normal);
  half = e.select(~single.isNaN(), half, 0x7e00);
  return e.fromBits(half | ((single.bits() >> 16) & 0x8000), e.getF16Type());
}

/// Whether `x` is a sum of squares and positive constants, with at least one of those if `strict`.
/// Roots are mostly taken of such, and then need no guard.
static bool isPositive(Value x, bool strict, unsigned depth = 8) {
  if (APFloat known(0.0); matchPattern(x, m_ConstantFloat(&known)))
    return !known.isNegative() && (known.isNormal() || !strict);
  Operation *op = x.getDefiningOp();
  if (!op || depth == 0)
    return false;
  auto operand = [&](unsigned n, bool strictly) {
    return isPositive(op->getOperand(n), strictly, depth - 1);
  };
  if (isa<arith::AddFOp>(op))
    return operand(0, false) && operand(1, false) &&
           (!strict || operand(0, true) || operand(1, true));
  if (!isa<arith::MulFOp, math::FmaOp>(op) || op->getOperand(0) != op->getOperand(1))
    return false;
  return isa<math::FmaOp>(op) ? operand(2, strict) : !strict;
}

static Real inverseRoot(Real x) {
  Real root = x.element().isF32() ? native<math::RsqrtOp>(x) : x.like(1) / x.sqrt();
  if (isPositive(x, /*strict=*/true))
    return root;
  root = x.like(notANumber).unless(x > 0, root);
  Real pole = x.like(infinity).withSignOf(x);
  return root.unless(isZero(x), pole);
}

/// Drivers multiply by a reciprocal, which for the largest divisors of `f32` is flushed.
static Values guardQuotient(Real x, Real y) {
  constexpr double largest = 0x1p126;
  APFloat known(0.0F);
  if (matchPattern(y, m_ConstantFloat(&known)) && std::abs(known.convertToDouble()) <= largest)
    return {};
  Real factor = x.like(1);
  factor = factor.unless(y.abs() > largest, 0.25);
  Real divisor = y * factor;
  return {x * factor / divisor};
}

/// A rounded number has the sign of the number, which Vulkan does not promise of a zero.
template <typename Op>
static Real roundWith(Real x) {
  return native<Op>(x).withSignOf(x);
}

static Real truncate(Real x) { return native<math::FloorOp>(x.abs()).withSignOf(x); }

/// Without AVX-512, lavapipe's own leaves an `f64` above 2^24 as it is.
static Real roundToEven(Real x) {
  if (!x.element().isF64())
    return roundWith<math::RoundEvenOp>(x);
  Real size = x.abs(), below = native<math::FloorOp>(size), rest = size - below;
  Real half = below * 0.5, above = below + 1;
  Scalar isOdd = native<math::FloorOp>(half).ne(half);
  return below.unless((rest > 0.5) | (rest.eq(x.like(0.5)) & isOdd), above).withSignOf(x);
}

using Function = Real (*)(Real);

static Function accurateFunction(StringRef name) {
  return StringSwitch<Function>(name)
      .Case("acos", acos)
      .Case("acosh", acosh)
      .Case("asin", asin)
      .Case("asinh", asinh)
      .Case("atan", atan)
      .Case("atanh", atanh)
      .Case("cbrt", cbrt)
      .Case("ceil", roundWith<math::CeilOp>)
      .Case("cos", cos)
      .Case("cosh", cosh)
      .Case("erf", erf)
      .Case("erfc", erfc)
      .Case("exp", exp)
      .Case("exp2", exp2)
      .Case("expm1", expm1)
      .Case("floor", roundWith<math::FloorOp>)
      .Case("log", log)
      .Case("log10", log10)
      .Case("log1p", log1p)
      .Case("log2", log2)
      .Case("roundeven", roundToEven)
      .Case("rsqrt", inverseRoot)
      .Case("sin", sin)
      .Case("sinh", sinh)
      .Case("tan", tan)
      .Case("tanh", tanh)
      .Case("trunc", truncate)
      .Default(nullptr);
}

Values sarek::lowerVulkanFunction(Emitter &e, Operation *op, const Target &) {
  using namespace math;
  Real x(e, op->getOperand(0));
  bool approximate = x.getType().isF32() && allowsApproximation(op);
  if (approximate && isa<CosOp, ExpOp, LogOp, Log10Op, Log2Op, RsqrtOp, SinOp, TanOp>(op))
    return {};
  if (approximate && isa<Exp2Op>(op))
    return {native<ExpOp>(x * std::numbers::ln2)};
  if (Function function = accurateFunction(op->getName().stripDialect()))
    return {function(x)};

  auto y = [&] { return Real(e, op->getOperand(1)); };
  return TypeSwitch<Operation *, Values>(op)
      .Case([&](Atan2Op) -> Values { return {atan2(x, y())}; })
      .Case([&](PowFOp) -> Values { return {pow(x, y(), approximate)}; })
      .Case([&](arith::DivFOp) {
        return x.element().isF32() && !approximate ? guardQuotient(x, y()) : Values();
      })
      .Case([&](arith::RemFOp) -> Values { return {remainder(x, y())}; })
      // Vulkan's own may give either of two zeros.
      .Case<arith::MinimumFOp, arith::MaximumFOp>(
          [&](auto) -> Values { return {chooseExtreme(x, y(), isa<arith::MinimumFOp>(op))}; })
      .Case([&](arith::TruncFOp cast) {
        return cast.getType().isF16() ? Values{roundToHalf(x)} : Values();
      })
      .Case([&](arith::CmpFOp compare) -> Values {
        bool always = compare.getPredicate() == arith::CmpFPredicate::AlwaysTrue;
        if (!always && compare.getPredicate() != arith::CmpFPredicate::AlwaysFalse)
          return {};
        return {e.constant(always, compare.getType())};
      })
      .Default([](Operation *) { return Values(); });
}

// Vulkan asks only the precision of `f32` from ops on `f64`. If the residual shows that the driver
// gave no more, two steps of Newton's iteration follow.

static Real doubleQuotient(Real x, Real y) {
  Real guess = x / y, size = x.abs(), error = (-guess).fma(y, x).abs();
  Scalar isOff = error > size * 0x1p-52;
  return patch(guess, isOff & (guess.abs() < infinity), [&] {
    // Large numbers are halved, or the residual may overflow.
    Scalar isLarge = size > 0x1p1000;
    Real dividend = x.unless(isLarge, x * 0.5), better = guess.unless(isLarge, guess * 0.5);
    for (int step = 0; step < 2; ++step)
      better = (-better).fma(y, dividend) / y + better;
    return better.unless(isLarge, better * 2).withSignOf(guess);
  });
}

static Real doubleRoot(Real x) {
  // Tiny numbers are scaled, or the residual would underflow.
  Scalar isTiny = x < 0x1p-900;
  Real square = x.unless(isTiny, x * 0x1p200), guess = square.sqrt();
  Real error = (-guess).fma(guess, square).abs();
  Real root = patch(guess, error > square * 0x1p-50, [&] {
    Real slope = guess * 2, better = guess;
    for (int step = 0; step < 2; ++step)
      better = (-better).fma(better, square) / slope + better;
    return better;
  });
  return root.unless(isTiny, root * 0x1p-100);
}

Values sarek::refineVulkanOp(Emitter &e, Operation *op, const Target &) {
  if (!isa<arith::DivFOp, math::SqrtOp>(op) || allowsApproximation(op))
    return {};
  Real x(e, op->getOperand(0));
  bool isDouble = x.element().isF64();
  if (isa<arith::DivFOp>(op))
    return isDouble ? Values{doubleQuotient(x, Real(e, op->getOperand(1)))} : Values();
  Real root = isDouble ? doubleRoot(x) : x.sqrt();
  if (isPositive(x, /*strict=*/false))
    return {root};
  return {x.like(notANumber).unless(x >= 0, root)};
}
