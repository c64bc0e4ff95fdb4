// `f32` has more than twice the precision of either half type, so a sum, product, quotient or
// square root that is rounded to `f32` and then to the half is still correctly rounded.
#include "Conversion/Arithmetic/Stages.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace sarek;

static constexpr int64_t signBit = 0x8000, magnitudeBits = 0x7fff;

/// That does not hold for `fma`. Its product is exact in `f64`, and the sum is rounded to odd
/// (Boldo and Melquiond 2008), after which rounding again does no harm.
static Real fusedMultiplyAdd(Real a, Real b, Real c) {
  Emitter &e = a.emitter();
  FloatType wide = e.getF64Type();
  Real left = a.to(wide), right = b.to(wide), addend = c.to(wide);
  Real product = left * right;
  Real sum = product + addend;

  // Knuth's two-sum gives what the addition lost.
  Real addendPart = sum - product;
  Real lostOfProduct = product - (sum - addendPart);
  Real lost = lostOfProduct + (addend - addendPart);

  Scalar bits = sum.bits();
  Scalar towardZero = bits - ((bits ^ lost.bits()) >> 63);
  Real odd = sum.withBits(towardZero | 1);
  return sum.unless(lost.ne(0), odd).to(a.element());
}

Values sarek::widenHalfOp(Emitter &e, Operation *op, const Target &target) {
  if (!holdsHalves(op->getOperand(0).getType()) ||
      isa<arith::BitcastOp, arith::ExtFOp, arith::TruncFOp>(op))
    return {};
  auto operand = [&](unsigned number) { return Real(e, op->getOperand(number)); };
  Real first = operand(0);

  // These touch the sign and nothing else, even of a NaN.
  if (isa<arith::NegFOp>(op))
    return {first.withBits(first.bits() ^ signBit)};
  if (isa<math::AbsFOp>(op))
    return {first.withBits(first.bits() & magnitudeBits)};
  if (isa<math::CopySignOp>(op)) {
    Scalar magnitude = first.bits() & magnitudeBits;
    return {first.withBits(magnitude | (operand(1).bits() & signBit))};
  }

  if (isa<math::FmaOp>(op)) {
    bool isNative = target.isGpu() && first.element().isF16();
    return isNative ? Values() : Values{fusedMultiplyAdd(first, operand(1), operand(2))};
  }

  Values operands;
  for (Value half : op->getOperands())
    operands.push_back(Real(e, half).to(e.getF32Type()));
  Operation *wide = e.clone(*op);
  wide->setOperands(operands);
  Value result = wide->getResult(0);
  if (!holdsHalves(result.getType()))
    return {result};
  result.setType(operands.front().getType());
  return {Real(e, result).to(first.element())};
}
