#include "Conversion/Vectorize/Vectorizer.h"

#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;
using namespace sarek;

Scalar Vectorizer::firstLane(Scalar bits) {
  // The top bit keeps the answer in range when no lane is set.
  Scalar top = e.constant(1, bits.getType()) << (width - 1);
  return e.fold<math::CountTrailingZerosOp>(bits | top).unsignedTo(e.getIndexType());
}

Scalar Vectorizer::firstActiveLane() { return mask ? firstLane(toBits(mask)) : e.index(0); }

Scalar Vectorizer::lastActiveLane() {
  Scalar last = e.index(width - 1);
  if (!mask)
    return last;
  return last - e.fold<math::CountLeadingZerosOp>(toBits(mask)).unsignedTo(e.getIndexType());
}

Operation *Vectorizer::cloneForLane(Operation *op, Value lane) {
  IRMapping operands;
  for (Value operand : op->getOperands())
    operands.map(operand, inLane(operand, lane));
  return e.clone(*op, operands);
}

void Vectorizer::emitLaneByLane(Operation *op) {
  for (Value operand : op->getOperands())
    if (!isUniform(operand))
      vector(operand);
  Values last = e.loopWhile(
      concatenate(zeroVectors(op->getResultTypes()), Values{toBits(maskOrAll())}),
      [&](const Values &state) { return e(state.back()).ne(0); },
      [&](Values state) {
        Scalar waiting = e(state.pop_back_val());
        Value lane = firstLane(waiting);
        for (auto [all, one] : llvm::zip(state, cloneForLane(op, lane)->getResults()))
          all = e.make<vector::InsertOp>(one, all, OpFoldResult(lane));
        return concatenate(state, Values{waiting & (waiting - 1)});
      });
  define(op->getResults(), last);
}

/// Lanes that update one integer, and do not ask what it was, combine their operands first.
void Vectorizer::emitAtomicUpdate(memref::AtomicRMWOp update) {
  arith::AtomicRMWKind kind = update.getKind();
  Value index = update.getIndices().front();
  if (!update->use_empty() || !isUniform(index) || !update.getType().isInteger() ||
      kind == arith::AtomicRMWKind::assign)
    return emitLaneByLane(update);
  Value identity = splat(arith::getIdentityValue(kind, update.getType(), e, e.getLoc()));
  Value operands = e.select(maskOrAll(), vector(update.getValue()), identity);
  Value combined = vector::getVectorReductionOp(kind, e, e.getLoc(), operands);
  e.make<memref::AtomicRMWOp>(kind, combined, scalar(update.getMemref()), scalar(index));
}

/// A cheap scalar test which shows that a condition holds in all active lanes, or null.
Value Vectorizer::surelyHolds(Value condition) {
  if (std::optional<Verdict> verdict = verdictOf(condition))
    return verdict->allTrue;

  // A 32-bit index against a 64-bit size.
  auto comparison = condition.getDefiningOp<arith::CmpIOp>();
  if (!comparison || comparison.getPredicate() != arith::CmpIPredicate::ult)
    return {};
  Value index = comparison.getLhs(), size = comparison.getRhs();
  if (bitWidth(size.getType()) != 64 || !isUniform(size) || !ranges.fitsInt32(index))
    return {};
  Scalar limit = e.fold<arith::MinUIOp>(scalar(size), e.constant(1LL << 31, size.getType()));
  Scalar inside = narrowVector(index).isBelow(splat(limit.unsignedTo(e.getI32Type())));
  return toBits(activeAnd(~inside)).eq(0);
}

void Vectorizer::emitAssert(AssertOp check) {
  auto exactly = [&] {
    Scalar failing = toBits(activeAnd(~e(vector(check.getCondition()))));
    e.when(failing.ne(0), [&] {
      Value lane = firstLane(failing);
      Values details;
      for (Value detail : check.getDetails())
        details.push_back(inLane(detail, lane));
      e.make<AssertOp>(e.constant(0, e.getI1Type()), check.getMessage(), details);
    });
  };
  if (Value sure = surelyHolds(check.getCondition()))
    e.when(~e(sure), exactly);
  else
    exactly();
}
