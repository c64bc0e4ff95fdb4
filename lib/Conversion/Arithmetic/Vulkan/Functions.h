// The math library of shaders, for scalars of `f32` and `f64`.
//
// Vulkan promises little of its own functions: `sin` is good to 2^-11 and only within a turn, `exp`
// loses two ULP for each unit of its argument, and none takes `f64`. These rest on what it does
// promise. They allow for an `fma` that rounds twice, for division that is 2.5 ULP off and wants a
// divisor below 2^126, and for subnormals that are flushed. Those of `f32` use no 64-bit type.
#ifndef SAREK_CONVERSION_ARITHMETIC_VULKAN_FUNCTIONS_H
#define SAREK_CONVERSION_ARITHMETIC_VULKAN_FUNCTIONS_H

#include "Dialect/Builder/Real.h"

#include <limits>

namespace sarek::shader {

// Exponentials.cpp
Real exp(Real x);
Real exp2(Real x);
Real expm1(Real x);
Real sinh(Real x);
Real cosh(Real x);
Real tanh(Real x);
Real erf(Real x);
Real erfc(Real x);
Real log(Real x);
Real log2(Real x);
Real log10(Real x);
Real log1p(Real x);
Real asinh(Real x);
Real acosh(Real x);
Real atanh(Real x);
Real cbrt(Real x);
/// If `approximate`, an `f32` power is left to the driver, but for its sign and special values.
Real pow(Real x, Real y, bool approximate);
/// To a signed integer power.
Real pow(Real x, Scalar n);

// Trigonometry.cpp
Real sin(Real x);
Real cos(Real x);
Real tan(Real x);
Real asin(Real x);
Real acos(Real x);
Real atan(Real x);
Real atan2(Real y, Real x);

// Basics.cpp: what the others are made of.

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// The layout of a float type.
struct Format {
  explicit Format(const Real &x);

  bool isSingle;
  int width, fractionBits, bias;
  /// The integer type of the same width.
  mlir::Type word;
};

/// One of the ops that the driver computes.
template <typename Op>
Real native(Real x) {
  return {x.emitter(), x.emitter().make<Op>(x)};
}

/// `x`, but no more or no less than `limit`. NaN stays.
Real atMost(Real x, double limit);
Real atLeast(Real x, double limit);
/// True of the subnormals of `f32` too, which most GPUs flush.
Scalar isZero(Real x);
Scalar hasSignBit(Real x);
/// The leading `count` bits of the significand. Products of such numbers are exact without `fma`.
Real leadingBits(Real x, int count);

/// A signed integer as a float like `x`, and a whole float as an `i32`.
Real toFloat(Scalar n, Real x);
Scalar toInteger(Real whole);
/// 2^n as a float like `x`, for an `i32` that is the exponent of a normal number.
Real powerOfTwo(Scalar n, Real x);
/// x 2^n, for an `i32` of up to twice that size.
Real scale(Real x, Scalar n);
/// Emits a branch, so that `rare()` costs nothing where the condition does not hold.
Real patch(Real usual, Scalar condition, llvm::function_ref<Real()> rare);

/// x + x^3 P(x^2).
Real oddSeries(Real x, llvm::ArrayRef<double> tail);

/// The high word of an unsigned product, from products of half words.
Scalar multiplyHigh(Emitter &e, Scalar a, Scalar b);
/// C's `fmod`, which is exact.
Real remainder(Real x, Real y);

} // namespace sarek::shader

#endif // SAREK_CONVERSION_ARITHMETIC_VULKAN_FUNCTIONS_H
