// The conversions of halves that LLVM calls where the processor has no instruction, since not every
// libgcc has them. A half travels in the low bits of a float's register, so these spell it `float`,
// and need no compiler that knows the type.
#ifndef SAREK_COMPILER_HALVES_H
#define SAREK_COMPILER_HALVES_H

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>

namespace sarek {

template <int fractionBits>
struct HalfFormat {
  static constexpr int bias = (1 << (14 - fractionBits)) - 1;
  static constexpr uint32_t one = 1U << fractionBits, infinity = 0x8000 - one;

  template <typename Wide>
  static float round(Wide value) {
    uint32_t bits = infinity;
    int exponent = std::isnormal(value) ? std::max(std::ilogb(value), 1 - bias) : 1 - bias;
    if (std::isnan(value))
      bits |= one / 2;
    else if (std::isfinite(value) && exponent <= bias)
      // The leading one adds to the exponent, and so does a carry.
      bits = (exponent + bias - 1) * one +
             std::lrint(std::ldexp(std::abs(double{value}), fractionBits - exponent));
    return std::bit_cast<float>(bits | (std::signbit(value) ? 0x8000 : 0));
  }

  template <typename Wide>
  static Wide extend(float half) {
    auto bits = std::bit_cast<uint32_t>(half);
    uint32_t magnitude = bits & 0x7fff, exponent = std::max(magnitude / one, 1U);
    Wide value = magnitude == infinity ? INFINITY : NAN;
    if (magnitude < infinity)
      value = std::ldexp(static_cast<Wide>(magnitude - (exponent - 1) * one),
                         static_cast<int>(exponent) - bias - fractionBits);
    return bits & 0x8000 ? -value : value;
  }
};

using Float16Format = HalfFormat<10>;
using BFloat16Format = HalfFormat<7>;

/// Calls `X(symbol, Result, Argument, function)` for each conversion.
#define SAREK_HALF_CONVERSIONS(X)                                                                  \
  X(__truncsfhf2, float, float, sarek::Float16Format::round<float>)                                \
  X(__truncdfhf2, float, double, sarek::Float16Format::round<double>)                              \
  X(__truncsfbf2, float, float, sarek::BFloat16Format::round<float>)                               \
  X(__truncdfbf2, float, double, sarek::BFloat16Format::round<double>)                             \
  X(__extendhfsf2, float, float, sarek::Float16Format::extend<float>)                              \
  X(__extendhfdf2, double, float, sarek::Float16Format::extend<double>)                            \
  X(__extendbfsf2, float, float, sarek::BFloat16Format::extend<float>)

} // namespace sarek

#endif // SAREK_COMPILER_HALVES_H
