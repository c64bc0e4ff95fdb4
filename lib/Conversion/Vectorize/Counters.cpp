#include "Conversion/Vectorize/Counters.h"

#include "Dialect/Analysis/Uniformity.h"
#include "Dialect/Builder/Emitter.h"
#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;
using namespace sarek;

namespace {

/// The values that a counter takes in one trip round a loop, and the operands that pass it on.
struct Counter {
  OpOperand *start;
  Values values;
  SmallVector<OpOperand *> links;
};

} // namespace

/// Follows an operand of the loop's terminators back through uniform steps to a block argument.
static BlockArgument traceBack(OpOperand &passed, const Uniformity &uniformity, Counter &counter) {
  Block *block = passed.getOwner()->getBlock();
  for (OpOperand *link = &passed; link->get().getParentBlock() == block;) {
    counter.links.push_back(link);
    counter.values.push_back(link->get());
    auto sum = link->get().getDefiningOp<arith::AddIOp>();
    if (!sum || uniformity.isUniform(sum.getLhs()) == uniformity.isUniform(sum.getRhs()))
      return dyn_cast<BlockArgument>(link->get());
    link = &sum->getOpOperand(uniformity.isUniform(sum.getLhs()) ? 1 : 0);
  }
  return {};
}

static std::optional<Counter> counterOf(scf::WhileOp loop, OpOperand &start,
                                        const Uniformity &uniformity) {
  unsigned number = start.getOperandNumber();
  Counter counter = {&start};
  BlockArgument after = traceBack(loop.getYieldOp()->getOpOperand(number), uniformity, counter);
  if (!after)
    return std::nullopt;
  OpOperand &forwarded = loop.getConditionOp().getArgsMutable()[after.getArgNumber()];
  if (traceBack(forwarded, uniformity, counter) != loop.getBeforeArguments()[number])
    return std::nullopt;
  counter.values.push_back(loop.getResult(after.getArgNumber()));
  return counter;
}

static void startAtZero(const Counter &counter) {
  Value start = counter.start->get();
  Emitter e(counter.start->getOwner());
  counter.start->set(e.constant(0, start.getType()));
  for (Value value : counter.values) {
    e.setInsertionPointAfterValue(value);
    auto sum = e.make<arith::AddIOp>(start, value);
    value.replaceUsesWithIf(sum, [&](OpOperand &use) {
      return use.getOwner() != sum && !llvm::is_contained(counter.links, &use);
    });
  }
}

void sarek::shareCounters(Operation *function) {
  SmallVector<scf::WhileOp> loops;
  function->walk([&](scf::WhileOp loop) { loops.push_back(loop); });
  if (loops.empty())
    return;

  Uniformity uniformity = Uniformity::acrossLanes(function);
  SmallVector<Counter> counters;
  for (scf::WhileOp loop : loops)
    for (OpOperand &start : loop.getInitsMutable())
      if (start.get().getType().isIntOrIndex() && !uniformity.isUniform(start.get()))
        if (std::optional<Counter> counter = counterOf(loop, start, uniformity))
          counters.push_back(*counter);
  llvm::for_each(counters, startAtZero);
}
