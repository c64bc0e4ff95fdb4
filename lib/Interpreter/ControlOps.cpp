// Branches, loops, calls and assertions.
#include "Interpreter/Arithmetic.h"
#include "Interpreter/Decoder.h"
#include "Sarek/IR/CheckOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;
using namespace sarek::interp;

static void emitJumpUnless(Decoder &d, Value condition, Label label) {
  d.emit([condition = d.slot(condition), label](Thread &t) {
    if (!t.bits(condition))
      t.jump(label);
  });
}

static void decode(Decoder &d, scf::IfOp op) {
  Label otherwise = d.newLabel(), end = d.newLabel();
  emitJumpUnless(d, op.getCondition(), otherwise);
  d.decodeBranch(op.getThenRegion(), end);
  d.place(otherwise);
  d.decodeBranch(op.getElseRegion(), end);
  d.place(end);
}

static void decode(Decoder &d, scf::IndexSwitchOp op) {
  SmallVector<std::pair<int64_t, Label>> cases;
  for (int64_t value : op.getCases())
    cases.emplace_back(value, d.newLabel());
  d.emit([cases, argument = d.slot(op.getArg())](Thread &t) {
    for (auto [value, label] : cases)
      if (value == t.index(argument))
        t.jump(label);
  });
  Label end = d.newLabel();
  d.decodeBranch(op.getDefaultRegion(), end);
  for (auto [entry, region] : llvm::zip(cases, op.getCaseRegions())) {
    d.place(entry.second);
    d.decodeBranch(region, end);
  }
  d.place(end);
}

static void decode(Decoder &d, scf::ForOp op) {
  Slot counter = d.slot(op.getInductionVar()), lower = d.slot(op.getLowerBound()),
       upper = d.slot(op.getUpperBound()), step = d.slot(op.getStep());
  Format format = Format::of(op.getInductionVar().getType());
  bool isUnsigned = op.getUnsignedCmp();
  auto isLess = [=](uint64_t a, uint64_t b) {
    return isUnsigned ? a < b : format.toSigned(a) < format.toSigned(b);
  };
  Label body = d.newLabel(), end = d.newLabel();

  d.emitAssign(op.getRegionIterArgs(), op.getInitArgsMutable());
  d.emit([=](Thread &t) {
    t.bits(counter) = t.bits(lower);
    if (!isLess(0, t.bits(step)))
      t.fail("loop step " + Twine(format.toSigned(t.bits(step))) + " is below 1");
    else if (!isLess(t.bits(lower), t.bits(upper)))
      t.jump(end);
  });
  d.place(body);
  d.decodeBlock(*op.getBody());
  d.emitAssign(op.getRegionIterArgs(), op.getBody()->getTerminator()->getOpOperands());
  d.emit([=](Thread &t) {
    // The distance that is left cannot wrap, where the next value of the counter can.
    if (((t.bits(upper) - t.bits(counter)) & format.mask) <= t.bits(step))
      return;
    t.bits(counter) = (t.bits(counter) + t.bits(step)) & format.mask;
    t.jump(body);
  });
  d.place(end);
  for (auto [result, carried] : llvm::zip(op.getResults(), op.getRegionIterArgs()))
    d.emit(
        [to = d.slot(result), from = d.slot(carried)](Thread &t) { t[to] = std::move(t[from]); });
}

static void decode(Decoder &d, scf::WhileOp op) {
  Label before = d.newLabel(), end = d.newLabel();
  MutableArrayRef<OpOperand> passed = op.getConditionOp().getArgsMutable();
  d.emitAssign(op.getBeforeArguments(), op.getInitsMutable());
  d.place(before);
  d.decodeBlock(*op.getBeforeBody());
  emitJumpUnless(d, op.getConditionOp().getCondition(), end);
  d.emitAssign(op.getAfterArguments(), passed);
  d.decodeBlock(*op.getAfterBody());
  d.emitAssign(op.getBeforeArguments(), op.getYieldOp()->getOpOperands());
  d.emitJump(before);
  d.place(end);
  d.emitAssign(op.getResults(), passed);
}

/// Whether the function does nothing after `op` but return its results.
static bool isInTailPosition(Operation *op) {
  Operation *next = op->getNextNode();
  if (!next->hasTrait<OpTrait::IsTerminator>() ||
      !llvm::equal(next->getOperands(), op->getResults()))
    return false;
  return isa<func::ReturnOp>(next) ||
         (isBranching(op->getParentOp()) && isInTailPosition(op->getParentOp()));
}

static void decode(Decoder &d, func::CallOp op) {
  const Function *callee = &d.program.lookUp(op, op.getCalleeAttr());
  Sources arguments = d.sources(op->getOpOperands());
  if (isInTailPosition(op))
    d.emit([=](Thread &t) { t.tailCall(*callee, takeAll(t, arguments)); });
  else
    d.emit([=, results = d.slots(op.getResults())](Thread &t) {
      t.call(*callee, takeAll(t, arguments), results);
    });
}

static void decode(Decoder &d, func::ReturnOp op) {
  d.emit([values = d.slots(op.getOperands())](Thread &t) { t.returnWith(t.data(values)); });
}

static void decode(Decoder &d, cf::AssertOp op) {
  d.emit([condition = d.slot(op.getArg()), message = op.getMsg()](Thread &t) {
    if (!t.bits(condition))
      t.fail("assertion failed: " + message);
  });
}

static void emitAssert(Decoder &d, Value condition, StringRef message, ValueRange details) {
  SmallVector<std::pair<Slot, Format>> values;
  for (Value detail : details)
    values.emplace_back(d.slot(detail), Format::of(detail.getType()));
  d.emit([condition = d.slot(condition), message, values](Thread &t) {
    if (t.bits(condition))
      return;
    if (message.empty() && t.lane)
      return t.stop(Thread::State::Finished);
    std::string text;
    StringRef rest = message;
    for (auto [slot, format] : values) {
      auto [before, after] = rest.split("{}");
      text += (before + Twine(format.toSigned(t.bits(slot)))).str();
      rest = after;
    }
    t.fail(text + rest);
  });
}

static void decode(Decoder &d, AssertOp op) {
  emitAssert(d, op.getCondition(), op.getMessage(), op.getDetails());
}

static void decode(Decoder &d, CheckOp op) {
  emitAssert(d, op.getCondition(), op.getMessage(), op.getDetails());
  d.emitAssign(op->getResults(), op.getValueMutable());
}

bool sarek::interp::decodeControlOp(Decoder &d, Operation *op) {
  return TypeSwitch<Operation *, bool>(op)
      .Case<scf::IfOp, scf::IndexSwitchOp, scf::ForOp, scf::WhileOp, func::CallOp, func::ReturnOp,
            cf::AssertOp, AssertOp, CheckOp>([&](auto known) {
        decode(d, known);
        return true;
      })
      .Default(false);
}
