// The contract allows 4 ULP, so each function is the fastest version that stays within that.
#include "Conversion/Arithmetic/Polynomials.h"
#include "Conversion/Arithmetic/Registers.h"
#include "Conversion/Arithmetic/Sleef.h"
#include "Conversion/Arithmetic/Stages.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

#include <limits>
#include <numbers>

using namespace mlir;
using namespace sarek;

/// The accuracy at which SLEEF computes an op; empty if it is not SLEEF's to compute.
static StringRef sleefAccuracy(Operation *op) {
  using namespace math;
  if (isa<AcosOp, AsinOp, AtanOp, Atan2Op, CbrtOp, CosOp, CoshOp, Exp2Op, LogOp, Log2Op, SinOp,
          SinhOp, TanOp, TanhOp>(op))
    return "u35";
  if (isa<AcoshOp, AsinhOp, AtanhOp, ErfOp, ExpOp, ExpM1Op, Log10Op, Log1pOp, PowFOp>(op))
    return "u10";
  return isa<ErfcOp>(op) ? "u15" : "";
}

/// `usual`, but `rare()` in the lanes where the condition holds. That is computed only if one does.
static Real patch(Real usual, Scalar condition, function_ref<Real()> rare) {
  Emitter &e = usual.emitter();
  Value any = inAnyLane(e, condition);
  // The hint keeps the spills around a call out of the usual path.
  Value seldom = e.make<LLVM::ExpectOp>(any, e.constant(0, e.getI1Type()));
  Values patched = e.choose(
      seldom, [&] { return Values{usual.unless(condition, rare())}; },
      [&] { return Values{usual}; });
  return {e, patched.front()};
}

/// SLEEF overflows inside these functions while the true result is still finite.
static Real patchOverflow(const Sleef &sleef, Operation *op, Real y) {
  Real x(y.emitter(), op->getOperand(0));
  constexpr double huge = 0x1p60;
  double nearOverflow = x.element().isF32() ? 88 : 709;
  auto logOfTwice = [&](Real value) { return sleef.call("log", "u10", value) + std::numbers::ln2; };
  auto scaledExp = [&](Real value, double scale) {
    Real root = sleef.call("exp", "u10", value * 0.5);
    return root * scale * root;
  };

  if (isa<math::AsinhOp>(op))
    return patch(y, x.abs() > huge, [&] { return logOfTwice(x.abs()).withSignOf(x); });
  if (isa<math::AcoshOp>(op))
    return patch(y, x > huge, [&] { return logOfTwice(x); });
  if (isa<math::Log1pOp>(op))
    return patch(y, x > huge, [&] { return sleef.call("log", "u10", x); });
  if (isa<math::SinhOp>(op))
    return patch(y, x.abs() > nearOverflow, [&] { return scaledExp(x.abs(), 0.5).withSignOf(x); });
  if (isa<math::CoshOp>(op))
    return patch(y, x.abs() > nearOverflow, [&] { return scaledExp(x.abs(), 0.5); });
  if (isa<math::ExpOp>(op) && x.element().isF64())
    return patch(y, x > nearOverflow, [&] { return scaledExp(x, 1); });
  if (!isa<math::PowFOp>(op))
    return y;
  Real exponent(y.emitter(), op->getOperand(1));
  Scalar infinite = y.abs().eq(std::numeric_limits<double>::infinity());
  return patch(y, infinite & (exponent.abs() > 0.5), [&] {
    Real root = sleef.call("pow", "u10", Values{x.abs(), exponent * 0.5});
    // The square of the largest number's root may round up to infinity.
    return (root * root).withSignOf(y).unless(exponent.eq(1), x);
  });
}

static Scalar isPositiveNormal(Real single) {
  constexpr int64_t smallestNormal = 0x00800000, infinity = 0x7f800000;
  return (single.bits() - smallestNormal).isBelow(infinity - smallestNormal);
}

static Real logarithm(const Sleef &sleef, Real x) {
  return patch(singleLog(x), ~isPositiveNormal(x), [&] { return sleef.call("log", "u10", x); });
}

/// AVX-512's estimate, which is good to 14 bits and the same in a register of any width.
static Real estimateInverseRoot(Real x) {
  Emitter &e = x.emitter();
  int64_t width = std::clamp<int64_t>(llvm::PowerOf2Ceil(lanesOf(x)), 4, 16);
  StringAttr intrinsic = e.getStringAttr("llvm.x86.avx512.rsqrt14.ps." + Twine(width * 32));
  return {
      e, inRegisters(e, x, width, [&](ValueRange piece) {
        Value everyLane = e.constant(-1, e.getIntegerType(std::max<int64_t>(width, 8)));
        Values operands = {piece[0], piece[0], everyLane};
        return e.make<LLVM::CallIntrinsicOp>(piece[0].getType(), intrinsic, operands).getResult(0);
      })};
}

/// One of Newton's steps, since a root and a division take as long as 60 multiplications. It has no
/// value at zero or infinity, where the estimate is exact.
static Real inverseRoot(Real x) {
  Real estimate = estimateInverseRoot(x), shortfall = (-(x * estimate)).fma(estimate, 1);
  return (estimate * 0.5).fma(shortfall, estimate).unless(shortfall.isNaN(), estimate);
}

/// A quotient that has room for its whole part truncates to that or to one more, and then a fused
/// multiply-add is exact. The others reach C's `fmod`: SLEEF's is wrong for large quotients.
static Real remainderOf(Real dividend, Real divisor) {
  Emitter &e = dividend.emitter();
  Real a = dividend.abs(), b = divisor.abs(), quotient = a / b;
  Real rest = (-Real(e, e.make<math::TruncOp>(quotient))).fma(b, a);
  Scalar isExact = (quotient < (a.element().isF32() ? 0x1p23 : 0x1p52)) & ~rest.isNaN();
  return patch(rest.unless(rest < 0, rest + b).withSignOf(dividend), ~isExact,
               [&] { return Real(e, e.make<arith::RemFOp>(dividend, divisor)); });
}

/// The `f32` functions that need no call; nothing for the others.
static Values inlineFunction(const Sleef &sleef, Operation *op, Real x) {
  if (isa<math::ExpOp>(op))
    return {singleExp(x)};
  if (isa<math::LogOp>(op))
    return {logarithm(sleef, x)};
  if (isa<math::ErfOp>(op))
    return {singleErf(x)};
  if (isa<math::ErfcOp>(op))
    return {singleErfc(x)};
  return {};
}

/// A compare and a select are one x86 instruction, which gives its second operand for a NaN or for
/// two zeros. So the two orders differ only then, and their bits can be merged into the answer,
/// which is shorter than LLVM's sequence.
static Real minimumOrMaximum(Real a, Real b, bool isMinimum) {
  // InstCombine moves such a select across an `fpext`, and loses the sign of a zero on the way.
  Emitter &e = a.emitter();
  StringAttr fence = e.getStringAttr("llvm.arithmetic.fence");
  a = Real(e, e.make<LLVM::CallIntrinsicOp>(a.getType(), fence, ValueRange(a)).getResult(0));

  if (APFloat bound(0.0); matchPattern(b, m_ConstantFloat(&bound)) && !bound.isNaN()) {
    bool winsTies = bound.isZero() && bound.isNegative() == isMinimum;
    Real above = isMinimum ? a : b, below = isMinimum ? b : a;
    return a.unless(winsTies ? above >= below : above > below, b);
  }
  auto pick = [&](Real first, Real second) {
    return second.unless(isMinimum ? first < second : first > second, first).bits();
  };
  Scalar one = pick(a, b), other = pick(b, a);
  if (isMinimum)
    return a.withBits(one | other);
  // The sign is set only if both have it. A scalar's mask would be applied in a general register.
  if (!isa<VectorType>(a.getType()))
    return a.withBits(one | other).withSignOf(a.withBits(one & other));
  uint64_t sign = uint64_t{1} << (a.element().getWidth() - 1);
  Scalar differences = one ^ other;
  return a.withBits((one | other) ^ (differences & sign));
}

Values sarek::lowerCpuFunction(Emitter &e, Operation *op, const Target &target) {
  Real x(e, op->getOperand(0));
  if (isa<arith::MinimumFOp, arith::MaximumFOp>(op))
    return {minimumOrMaximum(x, Real(e, op->getOperand(1)), isa<arith::MinimumFOp>(op))};

  if (isa<math::RsqrtOp>(op) && x.element().isF32() && target.has("+avx512vl"))
    return {inverseRoot(x)};

  StringRef accuracy = sleefAccuracy(op);
  if (accuracy.empty() && !isa<arith::RemFOp>(op))
    return {};
  Sleef sleef(e, target, SymbolTable::getNearestSymbolTable(op));
  if (isa<arith::RemFOp>(op))
    return sleef.hasFma() ? Values{remainderOf(x, Real(e, op->getOperand(1)))} : Values();
  if (x.element().isF32() && sleef.hasFma())
    if (Values inlined = inlineFunction(sleef, op, x); !inlined.empty())
      return inlined;
  StringRef name = isa<math::PowFOp>(op) ? "pow" : op->getName().stripDialect();
  return {patchOverflow(sleef, op, sleef.call(name, accuracy, op->getOperands()))};
}
