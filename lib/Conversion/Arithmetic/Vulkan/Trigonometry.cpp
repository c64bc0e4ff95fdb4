// The circular functions and their inverses.
#include "Conversion/Arithmetic/Vulkan/Functions.h"
#include "Conversion/Arithmetic/Vulkan/Tables.h"
#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>
#include <numbers>

using namespace mlir;
using namespace sarek;
using namespace sarek::shader;

using std::numbers::pi;

namespace {

/// The angle quadrant pi/2 + rest, with |rest| <= pi/4. Only two bits of the `i32` count.
struct Angle {
  Real sineOfRest() const { return oddSeries(rest, sinTail.of(rest)); }
  Real cosineOfRest() const {
    Real square = rest * rest;
    return polynomial(square, cosTail.of(rest), /*fused=*/true).fma(square, 1);
  }

  Real rest;
  Scalar quadrant;
};

} // namespace

/// Three words of 2/pi, from the bit at `position`. The table is code: a tree of selections.
static SmallVector<Scalar> bitsOfTwoOverPi(Real x, Scalar position) {
  Emitter &e = x.emitter();
  Format format(x);
  SmallVector<Scalar> words;
  for (uint64_t word : twoOverPi.of(x))
    words.push_back(e.constant(static_cast<int64_t>(word), format.word));
  for (size_t step = llvm::bit_floor(words.size() - 4); step > 0; step /= 2) {
    Scalar skips = (position & (step * format.width)).ne(0);
    for (size_t i = 0; i < step + 3 && i + step < words.size(); ++i)
      words[i] = e.select(skips, words[i + step], words[i]);
    words.truncate(step + 3);
  }

  Scalar shift = position & (format.width - 1), opposite = shift ^ (format.width - 1);
  for (size_t i = 0; i < 3; ++i) {
    Scalar fromNext = (words[i + 1] >> 1) >> opposite;
    words[i] = (words[i] << shift) | fromNext;
  }
  words.pop_back();
  return words;
}

/// Payne and Hanek's reduction: the significand times only those bits of 2/pi that neither make
/// whole turns nor are too small to matter.
static Angle reduceLargeAngle(Real size) {
  Emitter &e = size.emitter();
  Format format(size);
  int width = format.width;
  int64_t leadingOne = int64_t{1} << format.fractionBits;
  Scalar bits = size.bits();
  Scalar significand = (bits & (leadingOne - 1)) | leadingOne;
  Scalar exponent = (bits >> format.fractionBits) - (format.bias + format.fractionBits);
  SmallVector<Scalar> words = bitsOfTwoOverPi(size, exponent + (width - 2));

  // Two words of quadrants, with the point after the second bit.
  Scalar middle = significand * words[1];
  Scalar low = multiplyHigh(e, significand, words[2]) + middle;
  Scalar high = low.isBelow(middle).unsignedTo(format.word);
  high = high + multiplyHigh(e, significand, words[1]);
  high = high + significand * words[0];

  // Past the middle of a quadrant, the complement is the distance to the next.
  Scalar pastMiddle = (high >> (width - 3)) & 1;
  Scalar quadrant = (high >> (width - 2)) + pastMiddle;
  Scalar complement = pastMiddle * -1;
  Real upper = toFloat((high ^ complement) & llvm::maxIntN(width - 1), size);
  Real lower = toFloat((low ^ complement) >> 1, size);
  Real rest = lower.fma(std::ldexp(1, 1 - width), upper) * std::ldexp(pi, 1 - width);
  rest = size.withBits(rest.bits() | Term(pastMiddle << (width - 1)));
  return {size.like(notANumber).unless(size < infinity, rest), quadrant.signedTo(e.getI32Type())};
}

/// Cody and Waite's reduction, for as long as the pieces of pi/2 multiply exactly.
static Angle reduceAngle(Real x) {
  Emitter &e = x.emitter();
  Real size = x.abs(), rest = size;
  Real n = native<math::RoundEvenOp>(size * (2 / pi));
  for (double piece : halfPi.of(x))
    rest = n.fma(-piece, rest);
  Values reduced = e.choose(
      n >= (Format(x).isSingle ? 0x1p12 : 0x1p24),
      [&] {
        Angle large = reduceLargeAngle(size);
        return Values{large.rest, large.quadrant};
      },
      [&] { return Values{rest, toInteger(n)}; });
  return {Real(e, reduced[0]), e(reduced[1])};
}

static Real negateIf(Scalar condition, Real x) { return x.unless(condition, -x); }

static Real sine(Angle angle) {
  Real even = angle.sineOfRest(), odd = angle.cosineOfRest();
  Real result = even.unless((angle.quadrant & 1).ne(0), odd);
  return negateIf((angle.quadrant & 2).ne(0), result);
}

/// An odd function of `x`, given its value at |x|.
static Real oddly(Real atSize, Real x) {
  Scalar sign = x.bits() & llvm::minIntN(Format(x).width);
  return x.withBits(atSize.bits() ^ sign);
}

Real shader::sin(Real x) { return oddly(sine(reduceAngle(x)), x); }

Real shader::cos(Real x) {
  auto [rest, quadrant] = reduceAngle(x);
  return sine({rest, quadrant + 1});
}

Real shader::tan(Real x) {
  Angle angle = reduceAngle(x);
  Real s = angle.sineOfRest(), c = angle.cosineOfRest();
  Scalar isOdd = (angle.quadrant & 1).ne(0);
  Real divisor = c.unless(isOdd, s);
  return oddly(s.unless(isOdd, -c) / divisor, x);
}

/// asin(size) up to 1/2, and acos(size) beyond, which is 2 asin(sqrt((1 - size) / 2)).
static Real reducedAsin(Real size, Scalar isLarge) {
  Real sineOfHalf = size.fma(-0.5, 0.5).sqrt();
  Real angle = oddSeries(size.unless(isLarge, sineOfHalf), asinTail.of(size));
  return angle.unless(isLarge, angle * 2);
}

Real shader::asin(Real x) {
  Real size = x.abs();
  Scalar isLarge = size > 0.5;
  Real angle = reducedAsin(size, isLarge);
  return angle.unless(isLarge, -angle + pi / 2).withSignOf(x);
}

Real shader::acos(Real x) {
  Real size = x.abs();
  Scalar isLarge = size > 0.5;
  Real angle = reducedAsin(size, isLarge);
  Real reflected = -angle + pi, nearEnds = angle.unless(x < 0, reflected);
  return (-angle.withSignOf(x) + pi / 2).unless(isLarge, nearEnds);
}

/// The angle of a slope from 0 to 1, measured from the other axis if `isSteep`.
static Real angleOfSlope(Real slope, Scalar isSteep) {
  Real angle = oddSeries(slope, atanTail.of(slope));
  return angle.unless(isSteep, -angle + pi / 2);
}

Real shader::atan(Real x) {
  Real size = atMost(x.abs(), 0x1p60);
  Scalar isSteep = size > 1;
  return angleOfSlope(size.unless(isSteep, size.like(1) / size), isSteep).withSignOf(x);
}

Real shader::atan2(Real y, Real x) {
  Real rise = y.abs(), run = x.abs();
  Scalar isSteep = rise > run;
  Real smaller = rise.unless(isSteep, run), larger = run.unless(isSteep, rise);
  // Keeps the divisor in the range where division is accurate.
  Real factor = x.like(1);
  factor = factor.unless(larger > 0x1p100, 0x1p-4);
  factor = factor.unless(larger < 0x1p-100, 0x1p64);
  Real divisor = larger * factor, slope = smaller * factor / divisor;
  slope = slope.unless(larger.eq(infinity), 0);
  slope = slope.unless(smaller.eq(infinity), 1);
  slope = slope.unless(divisor.eq(0), 0);

  Real angle = angleOfSlope(slope, isSteep), reflected = -angle + pi;
  angle = angle.unless(hasSignBit(x), reflected).withSignOf(y);
  return angle.unless((rise + run).isNaN(), notANumber);
}
