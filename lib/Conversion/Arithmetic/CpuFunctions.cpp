// The contract allows 4 ULP, so each function is the fastest version that stays within that.
// `arith.remf` stays as it is, and reaches C's `fmod`: SLEEF's is wrong for large quotients.
#include "Conversion/Arithmetic/Sleef.h"
#include "Conversion/Arithmetic/Stages.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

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
  Values patched = e.choose(
      inAnyLane(e, condition), [&] { return Values{usual.unless(condition, rare())}; },
      [&] { return Values{usual}; });
  return {e, patched.front()};
}

/// SLEEF overflows inside these functions while the true result is still finite.
static Real patchLargeArguments(const Sleef &sleef, Operation *op, Real x, Real y) {
  constexpr double huge = 0x1p60;
  auto logOfTwice = [&](Real value) { return sleef.call("log", "u10", value) + std::numbers::ln2; };
  if (isa<math::AsinhOp>(op))
    return patch(y, x.abs() > huge, [&] { return logOfTwice(x.abs()).withSignOf(x); });
  if (isa<math::AcoshOp>(op))
    return patch(y, x > huge, [&] { return logOfTwice(x); });
  if (isa<math::Log1pOp>(op))
    return patch(y, x > huge, [&] { return sleef.call("log", "u10", x); });
  if (isa<math::SinhOp, math::CoshOp>(op))
    return patch(y, x.abs() > (x.element().isF32() ? 88 : 709), [&] {
      Real root = sleef.call("exp", "u10", x.abs() * 0.5);
      Real size = root * 0.5 * root;
      return isa<math::SinhOp>(op) ? size.withSignOf(x) : size;
    });
  return y;
}

/// A compare and a select are one x86 instruction, which gives its second operand for a NaN or for
/// two zeros. So the two orders differ only then, and their bits can be merged into the answer:
/// three instructions with AVX-512, against LLVM's six.
static Real minimumOrMaximum(Real a, Real b, bool isMinimum) {
  auto pick = [&](Real first, Real second) {
    return second.unless(isMinimum ? first < second : first > second, first).bits();
  };
  Scalar one = pick(a, b), other = pick(b, a);
  if (isMinimum)
    return a.withBits(one | other);
  // The sign is set only if both have it.
  uint64_t sign = uint64_t{1} << (a.element().getWidth() - 1);
  Scalar differences = one ^ other;
  return a.withBits((one | other) ^ (differences & sign));
}

Values sarek::lowerCpuFunction(Emitter &e, Operation *op, const Target &target) {
  Real x(e, op->getOperand(0));
  if (isa<arith::MinimumFOp, arith::MaximumFOp>(op)) {
    // With a constant, LLVM needs one instruction.
    if (matchPattern(op->getOperand(1), m_Constant()) || !isa<VectorType>(x.getType()))
      return {};
    return {minimumOrMaximum(x, Real(e, op->getOperand(1)), isa<arith::MinimumFOp>(op))};
  }

  StringRef accuracy = sleefAccuracy(op);
  if (accuracy.empty())
    return {};
  Sleef sleef(e, target, SymbolTable::getNearestSymbolTable(op));
  StringRef name = isa<math::PowFOp>(op) ? "pow" : op->getName().stripDialect();
  return {patchLargeArguments(sleef, op, x, sleef.call(name, accuracy, op->getOperands()))};
}
