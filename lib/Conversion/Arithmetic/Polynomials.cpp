#include "Conversion/Arithmetic/Polynomials.h"

#include <numbers>

using namespace mlir;
using namespace sarek;

static constexpr unsigned fractionBits = 23;
static constexpr int exponentBias = 127;

static Real horner(Real x, ArrayRef<double> coefficients) {
  return polynomial(x, coefficients, /*fused=*/true);
}

namespace {

/// exp(x y) as `fraction` 2^n, for a product from -176 to 176, which is never rounded.
class Exponential {
public:
  /// An argument for which the scale is 0. Unlike an underflow, that takes no microcode.
  static constexpr double vanishing = -176;

  Exponential(Real x, Real y) : x(x), y(y), shifted((x * y).fma(std::numbers::log2e, shifter)) {}

  Real fraction() const {
    // The high part has so few bits that its product with n is exact.
    constexpr double ln2High = 0x1.62e4p-1, ln2Low = std::numbers::ln2 - ln2High;
    Real n = shifted - shifter;
    Real rest = n.fma(-ln2Low, x.fma(y, n * -ln2High));
    return horner(rest, {1, 1, 0.49999994, 0.16666521, 0.041668277, 0.008368687, 0.0013819824});
  }

  /// `value` 2^n, by two factors, since one would not reach subnormals and infinity.
  Real scale(Real value) const {
    Scalar bothExponents = shifted.bits();
    Scalar first = bothExponents >> 1;
    Real partly = value * value.withBits(first << fractionBits);
    return partly * value.withBits((bothExponents - first) << fractionBits);
  }

private:
  /// Adding this rounds to an integer, and leaves that, with two biases, in the lowest bits.
  static constexpr double shifter = 0x1.8p23 + 2 * exponentBias;
  Real x, y, shifted;
};

} // namespace

Real sarek::singleExp(Real x) {
  x = x.unless(x < -104, Exponential::vanishing);
  x = x.unless(x > 89, 89);
  Exponential power(x, x.like(1));
  return power.scale(power.fraction());
}

Real sarek::singleLog(Real x) {
  auto [mantissa, exponent] = splitNearOne(x);
  Real f = mantissa - 1;
  Real curve = horner(f, {-0.4999999, 0.33333948, -0.25001785, 0.19962157, -0.1657003, 0.14916763,
                          -0.14309868, 0.087405376});
  return exponent.fma(std::numbers::ln2, curve.fma(f * f, f));
}

// Below 1, an odd polynomial. Above, 1 - p^8: the eighth root of erfc is much flatter than erfc.
Real sarek::singleErf(Real x) {
  Real a = x.abs();
  a = a.unless(a > 4, 4);
  Real small = horner(a * a, {0.12837912, -0.37612325, 0.11280175, -0.026711227, 0.004917484,
                              -0.00056312163})
                   .fma(a, a);
  Real root = horner(a - 1, {0.7935802, -0.26177913, -0.040449485, 0.01865537, 0.0027885244,
                             -0.0015477845, 0.00014468515});
  Real square = root * root;
  Real fourth = square * square;
  Real large = (-fourth).fma(fourth, 1);
  return large.unless(a < 1, small).withSignOf(x);
}

// (1 + 2a) exp(a^2) erfc(a) stays between 1 and 1.3, and is smooth in q = (a - 2) / (a + 2), as
// Shepherd and Laframboise (1981) observed.
Real sarek::singleErfc(Real x) {
  Real a = x.abs();
  a = a.unless(a > 10.2, std::sqrt(-Exponential::vanishing));
  Real twice = a + a;
  Real q = twice.fma(x.like(1) / (a + 2), -1);
  Real excess = horner(q, {0.2769784, -0.092763856, -0.16603146, 0.16405393, -0.0542048,
                           -0.008055257, 0.008634605, 0.0013089979, -0.0012337441, -0.00040079915});
  Exponential gaussian(-a, a);
  Real fraction = gaussian.fraction();
  Real numerator = excess.fma(fraction, fraction);

  // One step of refinement makes up for the rounding of 1 + 2a.
  Real reciprocal = x.like(1) / (twice + 1);
  Real rough = numerator * reciprocal;
  Real remainder = (-rough).fma(twice, numerator) - rough;
  Real tail = gaussian.scale(remainder.fma(reciprocal, rough));
  return tail.unless(x < 0, x.like(2) - tail);
}
