#include "Conversion/Arithmetic/Vulkan/Functions.h"

using namespace mlir;
using namespace sarek;
using namespace sarek::shader;

Format::Format(const Real &x)
    : isSingle(x.element().isF32()), width(isSingle ? 32 : 64), fractionBits(isSingle ? 23 : 52),
      bias(isSingle ? 127 : 1023), word(x.emitter().getIntegerType(width)) {}

Real shader::atMost(Real x, double limit) { return x.unless(x > limit, limit); }
Real shader::atLeast(Real x, double limit) { return x.unless(x < limit, limit); }

Scalar shader::isZero(Real x) { return Format(x).isSingle ? x.abs() < 0x1p-126 : x.eq(0); }
Scalar shader::hasSignBit(Real x) { return x.bits() < 0; }

Real shader::leadingBits(Real x, int count) {
  return x.withBits(x.bits() & -(int64_t{1} << (Format(x).fractionBits + 1 - count)));
}

Real shader::toFloat(Scalar n, Real x) {
  return {x.emitter(), x.emitter().make<arith::SIToFPOp>(x.getType(), n)};
}

Scalar shader::toInteger(Real whole) {
  Emitter &e = whole.emitter();
  return e(e.make<arith::FPToSIOp>(e.getI32Type(), whole));
}

Real shader::powerOfTwo(Scalar n, Real x) {
  Format format(x);
  return x.withBits((n + format.bias).unsignedTo(format.word) << format.fractionBits);
}

Real shader::scale(Real x, Scalar n) {
  Emitter &e = x.emitter();
  Scalar half = e.fold<arith::ShRSIOp>(n, e.constant(1, n.getType()));
  Real halfway = x * powerOfTwo(half, x);
  return halfway * powerOfTwo(n - half, x);
}

Real shader::patch(Real usual, Scalar condition, function_ref<Real()> rare) {
  Emitter &e = usual.emitter();
  return {e, e.choose(condition, [&] { return Values{rare()}; }, [&] { return Values{usual}; })[0]};
}

Real shader::oddSeries(Real x, ArrayRef<double> tail) {
  Real square = x * x;
  return (polynomial(square, tail, /*fused=*/true) * square).fma(x, x);
}

Scalar shader::multiplyHigh(Emitter &e, Scalar a, Scalar b) {
  unsigned half = a.getType().getIntOrFloatBitWidth() / 2;
  int64_t mask = (int64_t{1} << half) - 1;
  Scalar aLow = a & mask, aHigh = a >> half, bLow = b & mask, bHigh = b >> half;
  Scalar lowest = (aLow * bLow) >> half;
  Scalar first = aHigh * bLow + lowest;
  Scalar firstLow = first & mask, firstHigh = first >> half;
  Scalar secondHigh = (aLow * bHigh + firstLow) >> half;
  return aHigh * bHigh + firstHigh + secondHigh;
}

/// Long division of the significands, by as many bits a step as a word has to spare.
Real shader::remainder(Real x, Real y) {
  Emitter &e = x.emitter();
  Format format(x);
  auto split = [&](Scalar bits) {
    Scalar exponent = (bits >> format.fractionBits).max(1);
    Scalar significand = bits - ((exponent - 1) << format.fractionBits);
    return std::pair(significand, exponent);
  };
  int64_t magnitude = llvm::maxIntN(format.width);
  Scalar xBits = x.bits() & magnitude, yBits = y.bits() & magnitude;
  auto [dividend, xExponent] = split(xBits);
  auto [yDigits, yExponent] = split(yBits);
  Scalar divisor = yDigits.max(1);

  Values state = e.loopWhile(
      Values{dividend.mod(divisor), xExponent - yExponent},
      [&](Values state) { return e(state[1]) > 0; },
      [&](Values state) -> Values {
        Scalar step = e(state[1]).min(format.width - format.fractionBits - 1);
        return {(e(state[0]) << step).mod(divisor), e(state[1]) - step};
      });
  Scalar unit = yExponent.signedTo(e.getI32Type()) - (format.bias + format.fractionBits);
  Real rest = scale(toFloat(e(state[0]), x), unit).withSignOf(x).unless(xBits < yBits, x);
  Scalar isDefined = x.abs() < infinity;
  isDefined = isDefined & yBits.ne(0);
  return rest.unless(~isDefined | y.isNaN(), notANumber);
}
