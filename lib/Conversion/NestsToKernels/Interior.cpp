#include "Conversion/NestsToKernels/Interior.h"

#include "Dialect/Analysis/Sizes.h"
#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using namespace sarek;

using Predicate = arith::CmpIPredicate;
using enum arith::CmpIPredicate;

Interior::Interior(Emitter &e, FusedOp loop, ValueRange first, ValueRange last)
    : e(e), loop(loop), test(e.constant(1, e.getI1Type())) {
  atFirst.map(loop.getIndices(), first);
  atLast.map(loop.getIndices(), last);
  loop.getBody()->walk([&](Operation *op) {
    auto isFixed = [&](Value value) { return isDefinedOutside(value, loop); };
    auto operands = op->getOperands();
    auto moving = llvm::find_if_not(operands, isFixed);
    if (moving != operands.end() && atFirst.contains(*moving) &&
        std::all_of(std::next(moving), operands.end(), isFixed))
      follow(op, moving - operands.begin());
  });
}

void Interior::follow(Operation *op, unsigned moving) {
  Value value = op->getOperand(moving);
  auto shift = [&] {
    e.clone(*op, atFirst);
    e.clone(*op, atLast);
  };
  auto clamp = [&](Predicate passes) {
    require(value, passes, op->getOperand(1 - moving));
    clamps.emplace_back(op->getResult(0), moving);
    atFirst.map(op->getResult(0), atFirst.lookup(value));
    atLast.map(op->getResult(0), atLast.lookup(value));
  };
  TypeSwitch<Operation *>(op)
      .Case([&](arith::AddIOp) { shift(); })
      .Case([&](arith::SubIOp) {
        if (moving == 0)
          shift();
      })
      .Case<arith::IndexCastOp, arith::TruncIOp, arith::ExtSIOp>([&](auto cast) {
        // A narrower number could wrap all the way round within a box.
        if (scalarBytes(cast.getType()) < 4)
          return;
        test = (e(atFirst.lookup(value)) <= atLast.lookup(value)) & test;
        shift();
      })
      .Case([&](arith::MinSIOp) { clamp(sle); })
      .Case([&](arith::MinUIOp) { clamp(ule); })
      .Case([&](arith::MaxSIOp) { clamp(sge); })
      .Case([&](arith::MaxUIOp) { clamp(uge); })
      .Case([&](arith::CmpIOp comparison) { decide(comparison, moving); });
}

void Interior::decide(arith::CmpIOp comparison, unsigned moving) {
  Value value = comparison->getOperand(moving), bound = comparison->getOperand(1 - moving);
  Predicate predicate = comparison.getPredicate();
  if (predicate == eq || predicate == ne) {
    Scalar first = e(atFirst.lookup(value));
    test = (e(atLast.lookup(value)) - first).isBelow(e(bound) - first) & test;
    guards.emplace_back(comparison, predicate == ne);
    return;
  }

  bool isSigned = llvm::is_contained({slt, sle, sgt, sge}, predicate);
  bool isStrict = llvm::is_contained({slt, ult, sgt, ugt}, predicate);
  bool asksBelow = llvm::is_contained({slt, sle, ult, ule}, predicate) == (moving == 0);
  bool isBelow = isUpperBound(bound), outcome = asksBelow == isBelow;
  // The opposite of a strict comparison admits the bound itself.
  static constexpr Predicate relations[2][2][2] = {{{uge, ugt}, {ule, ult}},
                                                   {{sge, sgt}, {sle, slt}}};
  require(value, relations[isSigned][isBelow][isStrict == outcome], bound);
  guards.emplace_back(comparison, outcome);
}

void Interior::require(Value value, Predicate predicate, Value bound) {
  Value first = atFirst.lookup(value), last = atLast.lookup(value);
  Predicate inOrder = llvm::is_contained({slt, sle, sgt, sge}, predicate) ? sle : ule;
  Value nearest = llvm::is_contained({slt, sle, ult, ule}, predicate) ? last : first;
  test = e.fold<arith::CmpIOp>(inOrder, first, last) & test;
  test = e.fold<arith::CmpIOp>(predicate, nearest, bound) & test;
}

/// An upper bound is a size, give or take a little.
bool Interior::isUpperBound(Value bound) const {
  constexpr int64_t widestEdge = 8;
  while (!llvm::is_contained(loop->getOperands(), bound)) {
    Operation *op = bound.getDefiningOp();
    if (!isa_and_present<arith::AddIOp, arith::SubIOp, arith::IndexCastOp, arith::TruncIOp>(op))
      return isa_and_present<memref::DimOp>(op) || getConstantIntValue(bound) > widestEdge;
    bound = op->getOperand(0);
  }
  return true;
}

void Interior::assumeIn(const IRMapping &copy) const {
  for (auto [clamp, operand] : clamps)
    if (Value own = copy.lookupOrNull(clamp))
      own.replaceAllUsesWith(own.getDefiningOp()->getOperand(operand));
  for (auto [guard, outcome] : guards)
    if (Value own = copy.lookupOrNull(guard)) {
      Emitter before(own.getDefiningOp());
      own.replaceAllUsesWith(before.constant(outcome, before.getI1Type()));
    }
}
