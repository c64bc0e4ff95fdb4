// Basic float ops are done in `double`. For a narrower type it has more than twice the digits, so
// rounding again gives the correctly rounded result. Other functions are done in `long double`.
#include "Interpreter/Arithmetic.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/ADT/StringMap.h"

#include <bit>
#include <cmath>

using namespace mlir;
using namespace sarek::interp;

Format Format::of(Type type) {
  type = getElementTypeOrSelf(type);
  unsigned width = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  auto real = dyn_cast<FloatType>(type);
  return {width, llvm::maskTrailingOnes<uint64_t>(width),
          real ? &real.getFloatSemantics() : nullptr};
}

static APFloat toAPFloat(const Format &format, uint64_t bits) {
  return {*format.semantics, APInt(format.width, bits)};
}

static uint64_t toBits(const APFloat &value) { return value.bitcastToAPInt().getZExtValue(); }

static uint64_t roundTo(const Format &format, APFloat value, llvm::RoundingMode mode) {
  bool isInexact = false;
  value.convert(*format.semantics, mode, &isInexact);
  return toBits(value);
}

double Format::toReal(uint64_t bits) const {
  if (width == 64)
    return std::bit_cast<double>(bits);
  if (width == 32)
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  return toAPFloat(*this, bits).convertToDouble();
}

uint64_t Format::fromReal(double value) const {
  if (width == 64)
    return std::bit_cast<uint64_t>(value);
  if (width == 32)
    return std::bit_cast<uint32_t>(static_cast<float>(value));
  return roundTo(*this, APFloat(value), APFloat::rmNearestTiesToEven);
}

static llvm::RoundingMode roundingOf(arith::RoundingMode mode) {
  switch (mode) {
  case arith::RoundingMode::to_nearest_even:
    return llvm::RoundingMode::NearestTiesToEven;
  case arith::RoundingMode::to_nearest_away:
    return llvm::RoundingMode::NearestTiesToAway;
  case arith::RoundingMode::downward:
    return llvm::RoundingMode::TowardNegative;
  case arith::RoundingMode::upward:
    return llvm::RoundingMode::TowardPositive;
  case arith::RoundingMode::toward_zero:
    return llvm::RoundingMode::TowardZero;
  }
  llvm_unreachable("every mode is handled");
}

static unsigned modeOf(Operation *op) {
  if (auto compare = dyn_cast<arith::CmpIOp>(op))
    return static_cast<unsigned>(compare.getPredicate());
  if (auto compare = dyn_cast<arith::CmpFOp>(op))
    return static_cast<unsigned>(compare.getPredicate());
  auto truncate = dyn_cast<arith::TruncFOp>(op);
  std::optional<arith::RoundingMode> mode = truncate ? truncate.getRoundingmode() : std::nullopt;
  return static_cast<unsigned>(roundingOf(mode.value_or(arith::RoundingMode::to_nearest_even)));
}

Signature Signature::of(OpResult result) {
  Operation *op = result.getOwner();
  return {Format::of(op->getOperands().front().getType()),
          Format::of(op->getOperands().back().getType()), Format::of(result.getType()), modeOf(op)};
}

using In = const Operands &;

static unsigned width(In in) { return in.signature.first.width; }
static uint64_t signBit(In in) { return uint64_t{1} << (width(in) - 1); }
static int64_t signedA(In in) { return in.signature.first.toSigned(in.a); }
static int64_t signedB(In in) { return in.signature.last.toSigned(in.b); }
static double x(In in) { return in.signature.first.toReal(in.a); }
static double y(In in) { return in.signature.first.toReal(in.b); }
static uint64_t real(In in, long double value) {
  return in.signature.result.fromReal(static_cast<double>(value));
}

static uint64_t shiftCount(In in) { return in.b & (width(in) - 1); }

// The minimum divided by -1 wraps, where the machine's own division traps.
static uint64_t quotient(In in) { return signedB(in) == -1 ? -in.a : signedA(in) / signedB(in); }
static int64_t remainder(In in) { return signedB(in) == -1 ? 0 : signedA(in) % signedB(in); }
static bool isQuotientNegative(In in) { return (signedA(in) < 0) != (signedB(in) < 0); }

static uint64_t integerPower(In in) {
  if (signedB(in) < 0) {
    if (signedA(in) == -1)
      return in.b % 2 ? in.a : 1;
    return signedA(in) == 1;
  }
  uint64_t power = 1;
  for (uint64_t base = in.a, exponent = in.b; exponent; exponent /= 2, base *= base)
    if (exponent % 2)
      power *= base;
  return power;
}

static uint64_t compareIntegers(In in) {
  return arith::applyCmpPredicate(static_cast<arith::CmpIPredicate>(in.signature.mode),
                                  APInt(width(in), in.a), APInt(width(in), in.b));
}

static uint64_t compareFloats(In in) {
  return arith::applyCmpPredicate(static_cast<arith::CmpFPredicate>(in.signature.mode),
                                  APFloat(x(in)), APFloat(y(in)));
}

template <APFloat (*choose)(const APFloat &, const APFloat &)>
static uint64_t extremum(In in) {
  return toBits(choose(toAPFloat(in.signature.first, in.a), toAPFloat(in.signature.first, in.b)));
}

static uint64_t clamp(In in) {
  const Format &format = in.signature.first;
  return toBits(llvm::maximum(llvm::minimum(toAPFloat(format, in.a), toAPFloat(format, in.c)),
                              toAPFloat(format, in.b)));
}

static uint64_t multiplyAdd(In in) {
  const Format &format = in.signature.first;
  APFloat value = toAPFloat(format, in.a);
  value.fusedMultiplyAdd(toAPFloat(format, in.b), toAPFloat(format, in.c),
                         APFloat::rmNearestTiesToEven);
  return toBits(value);
}

static uint64_t floatToFloat(In in) {
  return roundTo(in.signature.result, toAPFloat(in.signature.first, in.a),
                 static_cast<llvm::RoundingMode>(in.signature.mode));
}

template <bool isSigned>
static uint64_t integerToFloat(In in) {
  APFloat value(*in.signature.result.semantics);
  value.convertFromAPInt(APInt(width(in), in.a), isSigned, APFloat::rmNearestTiesToEven);
  return toBits(value);
}

template <bool isSigned>
static uint64_t floatToInteger(In in) {
  llvm::APSInt value(in.signature.result.width, !isSigned);
  bool isExact = false;
  APFloat(x(in)).convertToInteger(value, APFloat::rmTowardZero, &isExact);
  return value.getZExtValue();
}

template <long double (*function)(long double)>
static uint64_t unary(In in) {
  return real(in, function(x(in)));
}

template <long double (*function)(long double, long double)>
static uint64_t binary(In in) {
  return real(in, function(x(in), y(in)));
}

#define BITS(...) [](In in) -> uint64_t { return (__VA_ARGS__); }
#define REAL(...) [](In in) -> uint64_t { return real(in, (__VA_ARGS__)); }
#define DIVISION(...) {.compute = BITS(__VA_ARGS__), .divides = true}

const ScalarOp *sarek::interp::findScalarOp(StringRef name) {
  static const llvm::StringMap<ScalarOp> ops = {
      {"arith.addi", {BITS(in.a + in.b)}},
      {"arith.subi", {BITS(in.a - in.b)}},
      {"arith.muli", {BITS(in.a * in.b)}},
      {"arith.andi", {BITS(in.a & in.b)}},
      {"arith.ori", {BITS(in.a | in.b)}},
      {"arith.xori", {BITS(in.a ^ in.b)}},
      {"arith.shli", {BITS(in.a << shiftCount(in))}},
      {"arith.shrui", {BITS(in.a >> shiftCount(in))}},
      {"arith.shrsi", {BITS(signedA(in) >> shiftCount(in))}},
      {"arith.minui", {BITS(std::min(in.a, in.b))}},
      {"arith.maxui", {BITS(std::max(in.a, in.b))}},
      {"arith.minsi", {BITS(std::min(signedA(in), signedB(in)))}},
      {"arith.maxsi", {BITS(std::max(signedA(in), signedB(in)))}},
      {"arith.cmpi", {compareIntegers}},
      {"arith.divui", DIVISION(in.a / in.b)},
      {"arith.remui", DIVISION(in.a % in.b)},
      {"arith.ceildivui", DIVISION(in.a / in.b + (in.a % in.b != 0))},
      {"arith.divsi", DIVISION(quotient(in))},
      {"arith.remsi", DIVISION(remainder(in))},
      {"arith.ceildivsi", DIVISION(quotient(in) + (remainder(in) && !isQuotientNegative(in)))},
      {"arith.floordivsi", DIVISION(quotient(in) - (remainder(in) && isQuotientNegative(in)))},
      {"arith.addui_extended", {BITS(in.a + in.b), BITS(in.a > in.signature.first.mask - in.b)}},
      {"arith.mului_extended", {BITS(in.a * in.b), BITS((__uint128_t{in.a} * in.b) >> width(in))}},
      {"arith.mulsi_extended",
       {BITS(in.a * in.b), BITS((__int128_t{signedA(in)} * signedB(in)) >> width(in))}},
      {"math.absi", {BITS(signedA(in) < 0 ? -in.a : in.a)}},
      {"math.ctlz", {BITS(std::countl_zero(in.a) - (64 - width(in)))}},
      {"math.cttz", {BITS(in.a ? std::countr_zero(in.a) : width(in))}},
      {"math.ctpop", {BITS(std::popcount(in.a))}},
      {"math.ipowi", {integerPower}},

      {"arith.bitcast", {BITS(in.a)}},
      {"arith.trunci", {BITS(in.a)}},
      {"arith.extui", {BITS(in.a)}},
      {"arith.extsi", {BITS(signedA(in))}},
      {"arith.index_castui", {BITS(in.a)}},
      {"arith.index_cast", {BITS(signedA(in))}},
      {"arith.extf", {floatToFloat}},
      {"arith.truncf", {floatToFloat}},
      {"arith.uitofp", {integerToFloat<false>}},
      {"arith.sitofp", {integerToFloat<true>}},
      {"arith.fptoui", {floatToInteger<false>}},
      {"arith.fptosi", {floatToInteger<true>}},

      {"arith.addf", {REAL(x(in) + y(in))}},
      {"arith.subf", {REAL(x(in) - y(in))}},
      {"arith.mulf", {REAL(x(in) * y(in))}},
      {"arith.divf", {REAL(x(in) / y(in))}},
      {"arith.remf", {binary<fmodl>}},
      {"arith.negf", {BITS(in.a ^ signBit(in))}},
      {"arith.minimumf", {extremum<llvm::minimum>}},
      {"arith.maximumf", {extremum<llvm::maximum>}},
      {"arith.minnumf", {extremum<llvm::minimumnum>}},
      {"arith.maxnumf", {extremum<llvm::maximumnum>}},
      {"arith.cmpf", {compareFloats}},
      {"math.absf", {BITS(in.a & ~signBit(in))}},
      {"math.copysign", {BITS((in.a & ~signBit(in)) | (in.b & signBit(in)))}},
      {"math.clampf", {clamp}},
      {"math.fma", {multiplyAdd}},
      {"math.isnan", {BITS(std::isnan(x(in)))}},
      {"math.isinf", {BITS(std::isinf(x(in)))}},
      {"math.isfinite", {BITS(std::isfinite(x(in)))}},
      {"math.isnormal", {BITS(toAPFloat(in.signature.first, in.a).isNormal())}},
      {"math.ceil", {unary<ceill>}},
      {"math.floor", {unary<floorl>}},
      {"math.round", {unary<roundl>}},
      {"math.roundeven", {unary<nearbyintl>}},
      {"math.trunc", {unary<truncl>}},
      {"math.sqrt", {REAL(std::sqrt(x(in)))}},
      {"math.rsqrt", {REAL(1 / sqrtl(x(in)))}},
      {"math.cbrt", {unary<cbrtl>}},
      {"math.powf", {binary<powl>}},
      {"math.fpowi", {REAL(powl(x(in), signedB(in)))}},
      {"math.exp", {unary<expl>}},
      {"math.exp2", {unary<exp2l>}},
      {"math.expm1", {unary<expm1l>}},
      {"math.log", {unary<logl>}},
      {"math.log2", {unary<log2l>}},
      {"math.log10", {unary<log10l>}},
      {"math.log1p", {unary<log1pl>}},
      {"math.sin", {unary<sinl>}},
      {"math.cos", {unary<cosl>}},
      {"math.sincos", {unary<sinl>, unary<cosl>}},
      {"math.tan", {unary<tanl>}},
      {"math.asin", {unary<asinl>}},
      {"math.acos", {unary<acosl>}},
      {"math.atan", {unary<atanl>}},
      {"math.atan2", {binary<atan2l>}},
      {"math.sinh", {unary<sinhl>}},
      {"math.cosh", {unary<coshl>}},
      {"math.tanh", {unary<tanhl>}},
      {"math.asinh", {unary<asinhl>}},
      {"math.acosh", {unary<acoshl>}},
      {"math.atanh", {unary<atanhl>}},
      {"math.erf", {unary<erfl>}},
      {"math.erfc", {unary<erfcl>}},
  };
  auto entry = ops.find(name);
  return entry == ops.end() ? nullptr : &entry->second;
}
