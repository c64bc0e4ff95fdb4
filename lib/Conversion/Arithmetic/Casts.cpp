// LLVM is left with the casts between `f32` and `f16`, between `f32` and `f64`, and between those
// two and integers. For the rest it rounds twice, flushes subnormals, or calls a function a lane.
#include "Conversion/Arithmetic/Stages.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/IR/TypeUtilities.h"

using namespace mlir;
using namespace sarek;

static Real extend(Real x, FloatType type) {
  Emitter &e = x.emitter();
  if (x.element().isF16())
    return x.to(e.getF32Type()).to(type);
  if (!x.element().isBF16())
    return x.to(type);
  Scalar bits = x.bits().unsignedTo(shapedLike(x, e.getI32Type())) << 16;
  return Real(e, e.make<arith::BitcastOp>(shapedLike(x, e.getF32Type()), bits)).to(type);
}

namespace {

/// The two floats of a narrower type that lie around a number, or twice the number itself.
struct Neighbours {
  Scalar towardZero, awayFromZero;
};

} // namespace

/// The size of `x` in a wider type. Subnormals are read from their bits, since a Vulkan driver may
/// make one when it narrows, and yet flush it when it extends.
static Real magnitudeAs(Real x, FloatType type) {
  Real size = extend(x, type).abs();
  if (!type.isF64() || x.element().isF16())
    return size;
  Emitter &e = x.emitter();
  int fractionBits = static_cast<int>(x.element().getFPMantissaWidth()) - 1;
  Scalar units = ((x.bits() << 1) >> 1).unsignedTo(shapedLike(x, e.getI32Type()));
  Real subnormal = Real(e, e.make<arith::UIToFPOp>(shapedLike(x, type), units)) *
                   std::ldexp(1.0, -126 - fractionBits);
  return size.unless(units < 1 << fractionBits, subnormal);
}

static Neighbours neighboursOf(Real exact, Real nearest) {
  Scalar bits = nearest.bits();
  Real size = exact.abs(), roundedSize = magnitudeAs(nearest, exact.element());
  return {bits - (roundedSize > size).unsignedTo(bits.getType()),
          bits + (roundedSize < size).unsignedTo(bits.getType())};
}

/// Rounds to the neighbour whose last bit is set. To round that to a type with at least two bits
/// fewer is the same as to round the number itself.
static Real roundToOddSingle(Real x) {
  Emitter &e = x.emitter();
  Real nearest = x.to(e.getF32Type());
  auto [inner, outer] = neighboursOf(x, nearest);
  return nearest.withBits(e.select((inner & 1).ne(0), inner, outer));
}

static Real roundToBFloat(Real single) {
  Emitter &e = single.emitter();
  Scalar bits = single.bits();
  Scalar kept = bits >> 16;
  Scalar rounded = (bits + 0x7fff + (kept & 1)) >> 16;
  Scalar quietNaN = kept | 0x40;
  Scalar half =
      e.select(single.isNaN(), quietNaN, rounded).unsignedTo(shapedLike(single, e.getI16Type()));
  return {e, e.make<arith::BitcastOp>(shapedLike(single, e.getBF16Type()), half)};
}

static Real roundToNearest(Real x, FloatType type, const Target &target) {
  if (x.element().isF64() && !type.isF32())
    x = roundToOddSingle(x);
  return type.isBF16() && target.kind != Target::Kind::Cuda ? roundToBFloat(x) : x.to(type);
}

static Real round(Real x, FloatType type, arith::RoundingMode mode, const Target &target) {
  using enum arith::RoundingMode;
  Emitter &e = x.emitter();
  Real nearest = roundToNearest(x, type, target);
  if (mode == to_nearest_even)
    return nearest;
  Neighbours around = neighboursOf(x, nearest);
  Real inner = nearest.withBits(around.towardZero);
  if (mode == toward_zero)
    return inner;
  Real outer = nearest.withBits(around.awayFromZero);
  if (mode != to_nearest_away)
    return inner.unless(mode == upward ? x > 0 : x < 0, outer);
  // Small numbers are magnified, since Vulkan may flush their differences.
  Real factor = x.like(1);
  factor = factor.unless(x.abs() < 1, 0x1p64);
  Real middle = x.abs() * factor, toInner = middle - magnitudeAs(inner, x.element()) * factor;
  Scalar tie = toInner.eq(magnitudeAs(outer, x.element()) * factor - middle);
  return {e, e.select(tie, outer, Value(nearest))};
}

static Real integerToFloat(Emitter &e, Scalar integer, bool isSigned, FloatType type) {
  Type result = shapedLike(integer, type);
  if (isSigned)
    return {e, e.make<arith::SIToFPOp>(result, integer)};
  return {e, e.make<arith::UIToFPOp>(result, integer)};
}

static Real integerToHalf(Emitter &e, Scalar integer, bool isSigned, FloatType type,
                          const Target &target) {
  unsigned width = getElementTypeOrSelf(integer).getIntOrFloatBitWidth();
  // LLVM would merge two casts into one from `i1` to `bf16`, where NVPTX loses the sign.
  if (type.isBF16() && width <= 16)
    return roundToBFloat(integerToFloat(e, integer, isSigned, e.getF32Type()));
  // An integer that `f32` does not hold exactly is infinite as `f16` either way.
  if (type.isF16())
    return roundToNearest(integerToFloat(e, integer, isSigned, e.getF32Type()), type, target);
  Real wide = integerToFloat(e, integer, isSigned, e.getF64Type());
  if (width == 64) {
    // The 11 bits that `f64` may lack are replaced by one that says whether any was set.
    constexpr int64_t low = 0x7ff;
    Scalar odd = (integer | ((integer & low) + low)) & ~low;
    Real exact = integerToFloat(e, odd, isSigned, e.getF64Type());
    wide = wide.unless(wide.abs() >= 0x1p53, exact);
  }
  return roundToNearest(wide, type, target);
}

/// A cast that is out of range is poison to LLVM, which then deletes the checks that use it.
static Value floatToInteger(Emitter &e, Operation *op) {
  Value x = op->getOperand(0);
  Type type = op->getResult(0).getType();
  // Narrower results come from `i32`, since code generators assume that theirs are in range.
  Value integer = getElementTypeOrSelf(type).getIntOrFloatBitWidth() < 32
                      ? e.make<arith::FPToSIOp>(shapedLike(x, e.getI32Type()), x)
                      : Value(e.clone(*op)->getResult(0));
  return e(e.make<LLVM::FreezeOp>(integer)).signedTo(type);
}

Values sarek::lowerCast(Emitter &e, Operation *op, const Target &target) {
  Value in = op->getOperand(0);
  auto type = dyn_cast<FloatType>(getElementTypeOrSelf(op->getResult(0)));
  if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
    return {floatToInteger(e, op)};
  if (isa<arith::SIToFPOp, arith::UIToFPOp>(op) && holdsHalves(type))
    return {integerToHalf(e, e(in), isa<arith::SIToFPOp>(op), type, target)};
  if (isa<arith::ExtFOp>(op))
    return {extend(Real(e, in), type)};
  if (auto narrow = dyn_cast<arith::TruncFOp>(op)) {
    auto mode = narrow.getRoundingmode().value_or(arith::RoundingMode::to_nearest_even);
    return {round(Real(e, in), type, mode, target)};
  }
  return {};
}
