// Exponentials, logarithms, and the functions that are made of them.
#include "Conversion/Arithmetic/Vulkan/Functions.h"
#include "Conversion/Arithmetic/Vulkan/Tables.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

using namespace mlir;
using namespace sarek;
using namespace sarek::shader;

using std::numbers::ln2;
using std::numbers::log10e;
using std::numbers::log2e;

namespace {

/// The number (1 + fraction) 2^exponent, with 1 + fraction within a factor of sqrt(2) from 1.
struct Scaled {
  Real value() const { return scale(fraction + 1, exponent); }

  Real fraction;
  Scalar exponent;
};

/// A sum whose first term has half the bits of a float, and whose second is far smaller.
struct Split {
  Real high, low;
};

} // namespace

static Real evaluate(const Table<double> &table, Real x) {
  return polynomial(x, table.of(x), /*fused=*/true);
}

static Real leadingHalf(Real x) { return leadingBits(x, (Format(x).fractionBits + 1) / 2); }

static Split split(Real x) {
  Real high = leadingHalf(x);
  return {high, x - high};
}

/// Powers of two beyond this are zero or infinite.
static double exponentLimit(Real x) { return Format(x).isSingle ? 160 : 1100; }

static Real clamp(Real x, double limit) { return atLeast(atMost(x, limit), -limit); }

//===----------------------------------------------------------------------===//
// Exponentials
//===----------------------------------------------------------------------===//

/// exp(r) 2^n, for a whole n and |r| <= log(2)/2.
static Scaled reducedExp(Real r, Real n) {
  return {(evaluate(expTail, r) * r).fma(r, r), toInteger(n)};
}

/// x - n log(2), by Cody and Waite's reduction.
static Real subtractLogsOfTwo(Real x, Real n) {
  for (double piece : logOfTwo.of(x))
    x = n.fma(-piece, x);
  return x;
}

static Scaled scaledExp(Real x) {
  Real n = native<math::RoundEvenOp>(x * log2e);
  return reducedExp(subtractLogsOfTwo(x, n), n);
}

Real shader::exp(Real x) {
  if (!Format(x).isSingle)
    return scaledExp(clamp(x, exponentLimit(x) * ln2)).value();
  // With subnormals flushed, scaling is one addition to the bits.
  auto [fraction, exponent] = scaledExp(x);
  Scalar bits = (fraction + 1).bits();
  Real normal = x.withBits(bits + (exponent << 23));
  Real finite = normal.unless(x < -87.33654, 0);
  Scalar isFinite = x < 128 * ln2;
  return (x + infinity).unless(isFinite, finite);
}

Real shader::exp2(Real x) {
  x = clamp(x, exponentLimit(x));
  Real n = native<math::RoundEvenOp>(x);
  return reducedExp((x - n) * ln2, n).value();
}

Real shader::expm1(Real x) {
  double overflow = (Format(x).bias + 1.25) * ln2;
  auto [fraction, exponent] = scaledExp(atLeast(atMost(x, overflow), -40));
  // Halved, since the power of two may overflow when the result does not.
  Real half = powerOfTwo(exponent - 1, x);
  Real result = half.fma(fraction, half - 0.5) * 2;
  return result.unless(x.abs() < 0x1p-60, x);
}

/// exp(size) / 2 and exp(-size) / 2, for a size that is not negative.
static std::pair<Real, Real> halfExponentials(Real size) {
  auto [fraction, exponent] = scaledExp(atMost(size, exponentLimit(size) * ln2));
  Real rising = Scaled{fraction, exponent - 1}.value();
  Real divisor = atMost(rising, 0x1p60);
  return {rising, size.like(0.25) / divisor};
}

Real shader::sinh(Real x) {
  Real size = x.abs();
  auto [rising, falling] = halfExponentials(size);
  Real nearZero = oddSeries(size, sinhTail.of(x)), far = rising - falling;
  return far.unless(size < 1, nearZero).withSignOf(x);
}

Real shader::cosh(Real x) {
  auto [rising, falling] = halfExponentials(x.abs());
  Real sum = atLeast(rising + falling, 1);
  return sum.unless(x.eq(0), 1);
}

/// With m = exp(2|x|) - 1 this is m / (m + 2), or 1 - 2 / (m + 2), which never exceeds 1.
Real shader::tanh(Real x) {
  auto [fraction, exponent] = scaledExp(atMost(x.abs(), 20) * 2);
  Real power = powerOfTwo(exponent, x);
  Real m = power.fma(fraction, power - 1), divisor = m + 2;
  Scalar isLarge = m > 2;
  Real quotient = m.unless(isLarge, -2) / divisor;
  return quotient.unless(isLarge, quotient + 1).withSignOf(x);
}

/// erfc of a size that is not negative, by the change of variable of Shepherd and Laframboise.
static Real positiveErfc(Real size) {
  Real x = atMost(size, Format(size).isSingle ? 11 : 28);
  Real above = x + 3, t = (x - 3) / above;
  Real divisor = x.fma(2, 1), factor = evaluate(erfcScaled, t) / divisor;

  // -x^2 is in two parts, since the exponential would magnify the rounding of one.
  auto [high, low] = split(x);
  Real exact = -high * high, rest = -((x + high) * low);
  Real n = native<math::RoundEvenOp>((exact + rest) * log2e);
  auto [fraction, exponent] = reducedExp(subtractLogsOfTwo(exact, n) + rest, n);
  return scale(factor.fma(fraction, factor), exponent);
}

Real shader::erf(Real x) {
  Real size = x.abs();
  Real nearZero = evaluate(erfNearZero, x * x) * size;
  Scalar isFar = size > 0.875;
  if (!Format(x).isSingle)
    return patch(nearZero, isFar, [&] { return -positiveErfc(size) + 1; }).withSignOf(x);
  // The driver's exponential is least accurate where it counts least.
  Real complement = native<math::ExpOp>(evaluate(erfcExponent, atMost(size, 4)));
  return nearZero.unless(isFar, -complement + 1).withSignOf(x);
}

Real shader::erfc(Real x) {
  Real size = x.abs(), tail = positiveErfc(size);
  Real reflected = -tail + 2, result = tail.unless(x < 0, reflected);
  return result.unless(size < 0x1p-60, 1);
}

//===----------------------------------------------------------------------===//
// Logarithms
//===----------------------------------------------------------------------===//

/// Takes a finite number that is positive, and not zero to `isZero`.
static Scaled decompose(Real x) {
  Emitter &e = x.emitter();
  Format format(x);
  Scalar correction = e.constant(0, e.getI32Type());
  if (!format.isSingle) {
    Scalar isSubnormal = x < 0x1p-1022;
    x = x.unless(isSubnormal, x * 0x1p64);
    correction = e.select(isSubnormal, correction + 64, correction);
  }
  Scalar bits = x.bits();
  Scalar offset = bits - x.like(std::numbers::sqrt2 / 2).bits();
  Scalar exponent = e.fold<arith::ShRSIOp>(offset, e.constant(format.fractionBits, format.word));
  Real significand = x.withBits(bits - (exponent << format.fractionBits));
  return {significand - 1, exponent.signedTo(e.getI32Type()) - correction};
}

/// log(1 + f) = 2 atanh(s), where s = f / (2 + f). As 2s = f - sf, the error of the division is
/// only in the smaller term.
static Real reducedLog(Real f) {
  Real s = f / (f + 2), square = s * s;
  Real rest = evaluate(logTail, square).fma(square, -f);
  return s.fma(rest, f);
}

/// The logarithm of `x`, which is `parts`, to the base in which 2 and e have the given logarithms.
static Real logarithm(Real x, Scaled parts, double ofTwo, double ofE) {
  Real rest = reducedLog(parts.fraction);
  if (ofE != 1)
    rest = rest * ofE;
  Real result = toFloat(parts.exponent, x).fma(ofTwo, rest);
  result = x.unless(x < infinity, result);
  result = result.unless(x < 0, notANumber);
  return result.unless(isZero(x), -infinity);
}

Real shader::log(Real x) { return logarithm(x, decompose(x), ln2, 1); }
Real shader::log2(Real x) { return logarithm(x, decompose(x), 1, log2e); }
Real shader::log10(Real x) { return logarithm(x, decompose(x), ln2 * log10e, log10e); }

Real shader::log1p(Real x) {
  // Rounding the sum matters only where its logarithm is small, and there x is the fraction.
  Real sum = x + 1;
  auto [fraction, exponent] = decompose(sum);
  Real result = logarithm(sum, {fraction.unless(exponent.eq(0), x), exponent}, ln2, 1);
  return result.withSignOf(x);
}

/// log(1 + excess) for asinh or acosh of `size`. A large one is not squared: both are log(2 size).
static Real inverseHyperbolic(Real size, Real excess) {
  Scalar isLarge = size > 0x1p60;
  Real result = shader::log1p(excess.unless(isLarge, size));
  return result.unless(isLarge, result + ln2);
}

Real shader::asinh(Real x) {
  Real size = x.abs(), square = x * x;
  return inverseHyperbolic(size, square / ((square + 1).sqrt() + 1) + size).withSignOf(x);
}

Real shader::acosh(Real x) {
  Real above = x - 1;
  Real result = inverseHyperbolic(x, ((x + 1) * above).sqrt() + above);
  return result.unless(x < 1, notANumber);
}

Real shader::atanh(Real x) {
  Real size = x.abs(), gap = -size + 1;
  Real result = log1p(size * 2 / gap) * 0.5;
  result = result.unless(gap.eq(0), infinity);
  return result.unless(gap < 0, notANumber).withSignOf(x);
}

//===----------------------------------------------------------------------===//
// Powers
//===----------------------------------------------------------------------===//

/// Newton's iteration, from what the driver makes of exp(log(x) / 3) in `f32`.
Real shader::cbrt(Real x) {
  constexpr int offset = 400; // Makes every exponent positive.
  Real size = x.abs();
  auto [fraction, exponent] = decompose(size);
  Scalar third = (exponent + 3 * offset).floorDiv(3) - offset;
  Real power = powerOfTwo(exponent - third * 3, x), cube = power.fma(fraction, power);
  Real logOfCube = native<math::LogOp>(cube.to(x.emitter().getF32Type()));
  Real root = native<math::ExpOp>(logOfCube * (1.0 / 3)).to(x.element());
  for (int steps = Format(x).isSingle ? 1 : 2; steps > 0; --steps)
    root = (cube / (root * root) - root).fma(1.0 / 3, root);
  Real result = root * powerOfTwo(third, x);
  result = size.unless(size < infinity, result);
  return result.unless(isZero(x), 0).withSignOf(x);
}

/// A logarithm with enough extra bits that the largest power does not magnify its error. The series
/// is that of `reducedLog`, times 3/2 so that its first two terms need no rounded constant.
static Split preciseLog2(Real x) {
  auto [f, exponent] = decompose(x);
  Real divisor = f + 2, reciprocal = f.like(1) / divisor;
  // The cube of 17 bits is exact in `f64`. In `f32` it is enough that the square is.
  Real sHigh = leadingBits(f * reciprocal, Format(x).isSingle ? 12 : 17);
  auto [fHigh, fLow] = split(f);
  Real minusHigh = -sHigh;
  Real sLow = minusHigh.fma(fLow, minusHigh.fma(fHigh, minusHigh.fma(2, f))) * reciprocal;
  Real s = sHigh + sLow, square = s * s;

  Real linear = sHigh * 3, cubic = sHigh * sHigh * sHigh;
  Real higher = evaluate(powTail, square) * square * square * s;
  Real rest = s.fma(sHigh, 1).fma(3, sLow * sLow).fma(sLow, higher);
  Real sumHigh = leadingHalf(linear + cubic + rest);
  Real sumLow = linear - sumHigh + cubic + rest;

  ArrayRef<double> factor = powScale.of(x);
  Real exact = sumHigh * factor[0];
  Real inexact = sumLow.fma(factor[0] + factor[1], sumHigh * factor[1]);
  Real whole = toFloat(exponent, x);
  Real high = leadingHalf(whole + exact + inexact);
  return {high, whole - high + exact + inexact};
}

/// `result`, unless the power of `size` is 1 or out of range. `log2` need only be roughly right.
static Real withLimits(Real result, Real size, Real log2, Real y) {
  log2 = size.unless(size < infinity, log2);
  Real estimate = log2.unless(isZero(size), -infinity) * y;
  result = result.unless(estimate > exponentLimit(y), infinity);
  result = result.unless(estimate < -exponentLimit(y), 0);
  result = result.unless(estimate.isNaN(), notANumber);
  Scalar isOne = size.eq(1);
  return result.unless(isOne | isZero(y), 1);
}

/// `size` to the power `y`, which is the rounded sum of `parts`.
static Real positivePower(Real size, Real y, Split parts) {
  auto [high, low] = preciseLog2(size);
  Real exact = high * parts.high, inexact = high.fma(parts.low, low * y);
  Real n = native<math::RoundEvenOp>(exact + inexact);
  return withLimits(reducedExp((exact - n + inexact) * ln2, n).value(), size, high, y);
}

static Real approximatePower(Real size, Real y) {
  Real logarithm = native<math::LogOp>(size);
  return withLimits(native<math::ExpOp>(logarithm * y), size, logarithm, y);
}

Real shader::pow(Real x, Real y, bool approximate) {
  Real size = x.abs(), half = y * 0.5;
  Real result = approximate ? approximatePower(size, y) : positivePower(size, y, split(y));
  Scalar isWhole = native<math::FloorOp>(y).eq(y);
  isWhole = isWhole | isZero(y);
  Scalar isOdd = native<math::FloorOp>(half).ne(half) & isWhole;
  isOdd = isOdd & ~isZero(y);
  result = result.unless(isOdd, result.withSignOf(x));

  Scalar isNegative = x < 0;
  isNegative = isNegative & (size < infinity);
  isNegative = isNegative & ~isZero(x);
  return result.unless(isNegative & ~isWhole, notANumber);
}

Real shader::pow(Real x, Scalar n) {
  Emitter &e = x.emitter();
  if (n.getType().isIndex() || n.getType().getIntOrFloatBitWidth() < 32)
    n = n.signedTo(n.getType().isIndex() ? e.getI64Type() : e.getI32Type());
  // A large exponent converts exactly without its last 12 bits, or else is far out of range.
  Real y = toFloat(n, x);
  Scalar isLarge = y.abs() >= 0x1p23;
  Scalar last = e.select(isLarge, n & 0xfff, 0);
  auto [high, low] = split(toFloat(n - last, x));
  Real result = positivePower(x.abs(), y, {high, low + toFloat(last, x)});
  Scalar isOdd = (n & 1).ne(0);
  return result.unless(isOdd, result.withSignOf(x));
}
