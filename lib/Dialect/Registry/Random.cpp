#include "Dialect/Registry/Random.h"

#include "Dialect/Builder/Real.h"

#include <numbers>

using namespace mlir;
using namespace sarek;

static std::pair<Scalar, Scalar> lowAndHigh(Emitter &e, Value wide) {
  Scalar low = e(wide).unsignedTo(e.getI32Type());
  return {low, (e(wide) >> 32).unsignedTo(e.getI32Type())};
}

Values sarek::philox(Emitter &e, Value key, Value counter, Value stream) {
  constexpr unsigned rounds = 10;
  constexpr uint32_t multipliers[] = {0xD2511F53, 0xCD9E8D57};
  constexpr uint32_t keySteps[] = {0x9E3779B9, 0xBB67AE85};
  auto multiply = [&](Scalar word, uint32_t multiplier) {
    return lowAndHigh(e, word.unsignedTo(e.getI64Type()) * multiplier);
  };

  auto [k0, k1] = lowAndHigh(e, key);
  auto [c0, c1] = lowAndHigh(e, counter);
  auto [c2, c3] = lowAndHigh(e, stream);
  for (unsigned round = 0; round < rounds; ++round) {
    auto [low0, high0] = multiply(c0, multipliers[0]);
    auto [low2, high2] = multiply(c2, multipliers[1]);
    c0 = high2 ^ c1 ^ (k0 + round * keySteps[0]);
    c2 = high0 ^ c3 ^ (k1 + round * keySteps[1]);
    c1 = low2;
    c3 = low0;
  }
  return {c0, c1, c2, c3};
}

static Values wordsOf(Emitter &e, Value key, Value counter) {
  return philox(e, key, counter, e.constant(0, e.getI64Type()));
}

/// The first word, or the first two as an `i64`.
static Scalar joinWords(Emitter &e, ValueRange words, unsigned width) {
  if (width == 32)
    return e(words[0]);
  Scalar low = e(words[0]).unsignedTo(e.getI64Type());
  return low | (e(words[1]).unsignedTo(e.getI64Type()) << 32);
}

/// In [0, 1), from as many of the highest bits as the type holds exactly.
static Real uniformFrom(Emitter &e, ValueRange words, FloatType type) {
  int precision = static_cast<int>(type.getFPMantissaWidth());
  Scalar kept = joinWords(e, words, type.getWidth()) >> (type.getWidth() - precision);
  return Real(e, e.make<arith::SIToFPOp>(type, kept)) * std::ldexp(1.0, -precision);
}

// Each device has its own `log` and `cos`. These use only sums and products, which even Vulkan
// defines to the bit: quotients and roots come from Newton's iteration.

static int newtonSteps(Real x) { return x.element().isF32() ? 2 : 3; }

/// For a divisor within 0.42 of 2.
static Real divide(Real dividend, Real divisor) {
  Real inverse = divisor * -0.2391 + 0.9855;
  for (int step = 0; step < newtonSteps(divisor) - 1; ++step)
    inverse = (-(divisor * inverse) + 2) * inverse;
  Real quotient = dividend * inverse;
  for (int step = 0; step < 2; ++step)
    quotient = (dividend - quotient * divisor) * inverse + quotient;
  return quotient;
}

/// For zero or a normal number. To halve and negate the exponent gives 1 / sqrt(x) within 4%.
static Real squareRoot(Real x) {
  Scalar halved = x.bits() >> 1;
  int64_t offset = x.element().isF32() ? 0x5f376400 : 0x5fe6ec8000000000;
  Real inverse = x.withBits(~halved + offset), half = x * -0.5;
  for (int step = 0; step < newtonSteps(x); ++step)
    inverse = (half * inverse * inverse + 1.5) * inverse;
  Real root = x * inverse;
  return (x - root * root) * inverse * 0.5 + root;
}

/// For a positive normal number. With x = m 2^k and m near 1, log m is 2 atanh((m - 1) / (m + 1)).
static Real logarithm(Real x) {
  auto [m, k] = splitNearOne(x);
  Real below = m - 1;
  Real s = divide(below, m + 1);

  SmallVector<double> series;
  for (int term = 0; term < (x.element().isF32() ? 5 : 11); ++term)
    series.push_back(2.0 / (2 * term + 1));
  Real ofMantissa = s * polynomial(s * s, series, /*fused=*/false);
  return k * std::numbers::ln2 + ofMantissa;
}

/// cos(2 pi turns) for turns in [0, 1], as the sine of at most a quarter of a turn.
static Real cosineOfTurns(Real turns) {
  constexpr double fullTurn = 2 * std::numbers::pi;
  Real t = (turns - 0.5).abs() - 0.25;
  SmallVector<double> series = {fullTurn};
  for (int term = 1; term < (t.element().isF32() ? 7 : 11); ++term)
    series.push_back(-series.back() * fullTurn * fullTurn / (2 * term * (2 * term + 1)));
  return t * polynomial(t * t, series, /*fused=*/false);
}

Value sarek::randomBits(Emitter &e, Value key, Value counter, Type integer) {
  return joinWords(e, wordsOf(e, key, counter), integer.getIntOrFloatBitWidth());
}

Value sarek::randomUniform(Emitter &e, Value key, Value counter, Type real) {
  return uniformFrom(e, wordsOf(e, key, counter), cast<FloatType>(real));
}

// The transform of Box and Muller.
Value sarek::randomNormal(Emitter &e, Value key, Value counter, Type real) {
  Values words = wordsOf(e, key, counter);
  Real u = uniformFrom(e, words, cast<FloatType>(real));
  Real v = uniformFrom(e, ValueRange(words).drop_front(2), cast<FloatType>(real));
  Real radius = squareRoot(logarithm(u.like(1) - u).abs() * 2);
  return radius * cosineOfTurns(v);
}
