#include "Dialect/Transforms/DefineArithmetic.h"

#include "Dialect/Builder/Emitter.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

static void guardDivision(Emitter &e, Operation *division, bool unchecked) {
  Scalar dividend = e(division->getOperand(0)), divisor = e(division->getOperand(1));
  if (unchecked)
    divisor = e.select(divisor.ne(0), divisor, 1);
  else
    divisor =
        e.fold<CheckOp>(divisor.getType(), divisor, divisor.ne(0), "integer division of {} by zero",
                        ValueRange(division->getOperand(0)));
  division->setOperand(1, divisor);
  if (isa<arith::DivUIOp, arith::RemUIOp, arith::CeilDivUIOp>(division) ||
      divisor.getType().isInteger(1))
    return;

  // The minimum divided by -1 traps, so x / -1 is computed as -x / 1.
  Scalar isMinusOne = divisor.eq(-1), zero = e.constant(0, divisor.getType());
  if (!isa<arith::RemSIOp>(division))
    division->setOperand(0, e.select(isMinusOne, zero - dividend, dividend));
  division->setOperand(1, e.select(isMinusOne, zero + 1, divisor));
}

/// One bit can only be divided by the value with that bit set, which as a signed number is -1.
static void replaceBitDivision(Emitter &e, Operation *division) {
  bool isRemainder = isa<arith::RemSIOp, arith::RemUIOp>(division);
  Scalar divisor = e(division->getOperand(1));
  Value result = isRemainder ? ~divisor : divisor & division->getOperand(0);
  division->getResult(0).replaceAllUsesWith(result);
  division->erase();
}

static void maskShift(Emitter &e, Operation *shift) {
  Scalar count = e(shift->getOperand(1));
  unsigned width = count.getType().isIndex() ? 64 : count.getType().getIntOrFloatBitWidth();
  shift->setOperand(1, count & (width - 1));
}

/// Upstream takes a cast from `index` and back for the identity, whatever it cut off.
static void narrowExplicitly(Emitter &e, Operation *cast) {
  Type type = cast->getResult(0).getType();
  if (type.isIndex() || type.isInteger(64))
    return;
  cast->getResult(0).replaceAllUsesWith(e(cast->getOperand(0)).signedTo(type));
  cast->erase();
}

/// Upstream folds the angle of the origin to NaN. C gives it that of (1, y) or (-1, y), by the sign
/// of x.
static void avoidOrigin(Emitter &e, math::Atan2Op angle) {
  Value x = angle.getRhs(), zero = e.constant(0, x.getType());
  auto isZero = [&](Value v) { return e.fold<arith::CmpFOp>(arith::CmpFPredicate::OEQ, v, zero); };
  Value unit = e.make<math::CopySignOp>(e.constant(1, x.getType()), x);
  angle.getRhsMutable().set(e.select(isZero(x) & isZero(angle.getLhs()), unit, x));
}

/// Upstream's lowering of a switch looks at only the lower 32 bits of its argument and its cases.
static void renumberCases(Emitter &e, scf::IndexSwitchOp choice) {
  int64_t count = choice.getNumCases();
  Scalar number = e.constant(count, e.getIndexType());
  for (auto [position, value] : llvm::enumerate(choice.getCases()))
    number = e.select(e(choice.getArg()).eq(value), e.constant(position, e.getIndexType()), number);
  choice.getArgMutable().set(number);
  choice.setCases(llvm::to_vector(llvm::seq(count)));
}

/// Drops the promises whose breach would make a result undefined.
static void dropPromises(Operation *op) {
  MLIRContext *context = op->getContext();
  if (auto integer = dyn_cast<arith::ArithIntegerOverflowFlagsInterface>(op))
    op->setAttr(integer.getIntegerOverflowAttrName(),
                arith::IntegerOverflowFlagsAttr::get(context, arith::IntegerOverflowFlags::none));
  TypeSwitch<Operation *>(op).Case<arith::DivSIOp, arith::DivUIOp, arith::ShRSIOp, arith::ShRUIOp>(
      [](auto inexact) { inexact.setIsExact(false); });
  if (auto real = dyn_cast<arith::ArithFastMathInterface>(op))
    if (arith::FastMathFlagsAttr flags = real.getFastMathFlagsAttr())
      op->setAttr(real.getFastMathAttrName(),
                  arith::FastMathFlagsAttr::get(
                      context, bitEnumClear(flags.getValue(), arith::FastMathFlags::nnan |
                                                                  arith::FastMathFlags::ninf)));
}

void sarek::defineArithmetic(ModuleOp module, bool unchecked) {
  module.walk([&](Operation *op) {
    dropPromises(op);
    Emitter e(op);
    if (isa<arith::DivSIOp, arith::DivUIOp, arith::RemSIOp, arith::RemUIOp, arith::CeilDivSIOp,
            arith::CeilDivUIOp, arith::FloorDivSIOp>(op)) {
      bool isOneBit = op->getResult(0).getType().isInteger(1);
      guardDivision(e, op, unchecked);
      if (isOneBit)
        replaceBitDivision(e, op);
    } else if (isa<arith::ShLIOp, arith::ShRSIOp, arith::ShRUIOp>(op)) {
      maskShift(e, op);
    } else if (isa<arith::IndexCastOp, arith::IndexCastUIOp>(op)) {
      narrowExplicitly(e, op);
    } else if (auto choice = dyn_cast<scf::IndexSwitchOp>(op)) {
      renumberCases(e, choice);
    } else if (auto angle = dyn_cast<math::Atan2Op>(op)) {
      avoidOrigin(e, angle);
    } else if (auto poison = dyn_cast<ub::PoisonOp>(op); poison && isScalar(poison.getType())) {
      poison.replaceAllUsesWith(Value(e.constant(0, poison.getType())));
      poison.erase();
    }
  });
}
