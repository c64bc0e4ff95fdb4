// Valid code that a driver miscompiles, put another way. docs/spirv.md lists the faults.
#include "Conversion/ToSPIRV/Shader.h"
#include "Dialect/Analysis/Holds.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using namespace sarek;

/// Mesa 22.3 gets a signed comparison of an extended `i32` with a constant wrong, so this extends
/// in a way that it does not recognise. The driver may uncover such a comparison by its own
/// folding, and so on the lavapipe of that time, which is known by its loop limit, no extension is
/// spared.
static void disguiseSignExtensions(Shader &shader) {
  auto comparesSigned = [](Operation *user) {
    auto comparison = dyn_cast<arith::CmpIOp>(user);
    return comparison && stringifyEnum(comparison.getPredicate()).starts_with("s");
  };
  shader.kernel.walk([&](Operation *extend) {
    if (!isa<arith::ExtSIOp, arith::IndexCastOp>(extend) ||
        !extend->getOperand(0).getType().isInteger(32) ||
        (!shader.target.shader.loopLimit && llvm::none_of(extend->getUsers(), comparesSigned)))
      return;
    Emitter e(extend);
    Scalar flipped = e(extend->getOperand(0)) ^ INT32_MIN;
    replaceOp(extend, flipped.unsignedTo(extend->getResult(0).getType()) + INT32_MIN);
  });
}

/// Whether lanes may leave `loop` one by one, with a result that its test computed.
static bool outlivesTest(scf::WhileOp loop) {
  return !holds<gpu::BarrierOp, gpu::ShuffleOp, BallotOp>(loop) &&
         llvm::any_of(loop.getResults(), [&](OpResult result) {
           return !result.use_empty() &&
                  loop.getConditionOp().getArgs()[result.getResultNumber()].getDefiningOp();
         });
}

/// In lavapipe 22.3, a lane that has left a loop keeps only what the loop carries: later trips of
/// other lanes overwrite the rest. So the test moves into the body, and its results are carried.
static void carryResultsOfTests(Shader &shader) {
  shader.kernel.walk([](scf::WhileOp loop) {
    if (!outlivesTest(loop))
      return;
    Emitter e(loop);
    Values start = concatenate(loop.getInits(), Values{e.constant(1, e.getI1Type())});
    size_t carried = loop.getInits().size();
    start.append(e.zeros(loop.getResultTypes()));
    Values end = e.loopWhile(
        start, [&](Values now) { return now[carried]; },
        [&](Values now) {
          now.truncate(carried);
          Values tested = e.inlineBlock(*loop.getBeforeBody(), now);
          auto goOn = [&] {
            return e.inlineBlock(*loop.getAfterBody(), ValueRange(tested).drop_front());
          };
          return concatenate(e.choose(tested.front(), goOn, [&] { return now; }), tested);
        });
    replaceOp(loop, ValueRange(end).drop_front(carried + 1));
  });
}

/// The same integer, of which the driver knows nothing.
static Scalar hide(Shader &shader, Emitter &e, Scalar value) {
  return value ^ e(shader.hiddenZero()).unsignedTo(value.getType());
}

/// lavapipe 22.3 folds `x + 0`, `0 - x` and `x * 0` as if there were no negative zero.
static void hideFloatZeros(Shader &shader) {
  shader.kernel.walk([&](arith::ConstantOp constant) {
    if (!isa<FloatType>(constant.getType()) || !matchPattern(constant.getValue(), m_AnyZeroFloat()))
      return;
    Emitter e(constant->getNextNode());
    APInt bits = cast<FloatAttr>(constant.getValue()).getValue().bitcastToAPInt();
    Scalar word = e.constant(bits.getSExtValue(), e.getIntegerType(bits.getBitWidth()));
    constant.replaceAllUsesWith(e.fromBits(hide(shader, e, word), constant.getType()));
  });
}

/// NVIDIA's compiler crashes on a loop that only hands a boolean on.
static void carryBooleansAsWords(Shader &shader) {
  shader.kernel.walk([&](scf::WhileOp loop) {
    for (BlockArgument carried : loop.getBeforeArguments()) {
      if (!carried.getType().isInteger(1))
        continue;
      for (Operation *passer : {loop.getOperation(), loop.getYieldOp().getOperation()}) {
        Emitter e(passer);
        OpOperand &passed = passer->getOpOperand(carried.getArgNumber());
        passed.set(e(passed.get()).unsignedTo(e.getI32Type()));
      }
      Emitter e(&loop.getBeforeBody()->front());
      carried.setType(e.getI32Type());
      Value isSet = e(carried).ne(0);
      carried.replaceAllUsesExcept(isSet, isSet.getDefiningOp());
    }
  });
}

/// Whether `op` keeps only the lowest bit of its first operand.
static bool takesLowestBit(Operation *op) {
  APInt constant;
  if (isa<arith::TruncIOp, arith::IndexCastOp, arith::IndexCastUIOp>(op))
    return op->getResult(0).getType().isInteger(1);
  return isa<arith::AndIOp, arith::RemUIOp>(op) && !op->getResult(0).getType().isInteger(1) &&
         matchPattern(op->getOperand(1), m_ConstantInt(&constant)) &&
         constant == (isa<arith::AndIOp>(op) ? 1 : 2);
}

static bool widensBoolean(Operation *op) {
  return isa<arith::ExtUIOp, arith::ExtSIOp, arith::IndexCastOp, arith::IndexCastUIOp>(op) &&
         op->getOperand(0).getType().isInteger(1);
}

/// NVIDIA's compiler reasons wrongly about single bits: `(a - b) & 1`, `x * (x & 1)` and
/// `(x << 1) < 2` may all come out wrong. It learns about bits from constants, which cost next to
/// nothing to hide. Those of `index` arithmetic stay in view, since addresses gain by them.
static void hideConstants(Shader &shader) {
  using namespace arith;
  SmallVector<Operation *> ops;
  shader.kernel.walk([&](Operation *op) {
    if (op->getNumResults() == 1 && op->getResult(0).getType().isIntOrIndex())
      ops.push_back(op);
  });
  for (Operation *op : ops) {
    Emitter e(op);
    Type type = op->getResult(0).getType();
    auto hidden = [&](int64_t number, Type of) { return hide(shader, e, e.constant(number, of)); };
    if (takesLowestBit(op)) {
      Scalar bit = e(op->getOperand(0)) & hidden(1, op->getOperand(0).getType());
      replaceOp(op, type.isInteger(1) ? bit.ne(0) : bit);
    } else if (widensBoolean(op)) {
      Scalar ifSet = hidden(isa<ExtSIOp, IndexCastOp>(op) ? -1 : 1, type);
      replaceOp(op, e.select(op->getOperand(0), ifSet, hidden(0, type)));
    } else if (isa<AndIOp, OrIOp, XOrIOp, MulIOp, ShLIOp, ShRSIOp, ShRUIOp, SelectOp>(op) &&
               !type.isIndex() && !type.isInteger(1)) {
      for (OpOperand &operand : op->getOpOperands())
        if (operand.get().getType() == type && matchPattern(operand.get(), m_Constant()))
          operand.set(hide(shader, e, e(operand.get())));
    }
  }
}

/// NVIDIA's compiler merges arithmetic on `i8` and `i16` wrongly with what uses it: a negation does
/// not wrap, and a minimum compares unequal to itself.
static void hideNarrowResults(Shader &shader) {
  using namespace arith;
  shader.kernel.walk([&](Operation *op) {
    if (!isa<AddIOp, SubIOp, MulIOp, DivSIOp, MinSIOp, MinUIOp, MaxSIOp, MaxUIOp, SelectOp,
             math::AbsIOp>(op))
      return;
    Value result = op->getResult(0);
    if (!result.getType().isInteger(8) && !result.getType().isInteger(16))
      return;
    Emitter e(op->getNextNode());
    Value hidden = hide(shader, e, e(result));
    result.replaceAllUsesExcept(hidden, hidden.getDefiningOp());
  });
}

void sarek::avoidDriverFaults(Shader &shader) {
  if (shader.target.shader.loopLimit)
    carryResultsOfTests(shader);
  if (shader.target.shader.hidesValues) {
    if (shader.target.shader.loopLimit)
      hideFloatZeros(shader);
    carryBooleansAsWords(shader);
    hideConstants(shader);
    hideNarrowResults(shader);
  }
  disguiseSignExtensions(shader);
}
