#include "Dialect/Transforms/Derivatives/DeadCarries.h"

#include "Dialect/Builder/Emitter.h"
#include "Dialect/Transforms/Simplify.h"
#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

static bool passesValuesOn(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, scf::IfOp, FusedOp>(op);
}

/// The operands that decide how often, and whether, the bodies of `op` run.
static Values controlsOf(Operation *op) {
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return {loop.getConditionOp().getCondition()};
  auto loop = dyn_cast<scf::ForOp>(op);
  return loop ? op->getOperands().take_front(loop.getNumControlOperands()) : op->getOperands();
}

/// What `value` is directly made from.
static Values sourcesOf(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op = argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  unsigned number = argument ? argument.getArgNumber() : cast<OpResult>(value).getResultNumber();
  Values sources = controlsOf(op);
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    if (value != loop.getInductionVar()) {
      number -= argument ? 1 : 0;
      sources.append({loop.getInitArgs()[number], loop.getYieldedValues()[number]});
    }
  } else if (auto repeat = dyn_cast<scf::WhileOp>(op)) {
    if (value.getParentBlock() == repeat.getBeforeBody())
      sources.append({repeat.getInits()[number], repeat.getYieldedValues()[number]});
    else
      sources.push_back(repeat.getConditionOp().getArgs()[number]);
  } else if (passesValuesOn(op) && !argument) {
    for (Region &region : op->getRegions())
      sources.push_back(region.front().back().getOperand(number));
  }
  return sources;
}

static DenseSet<Value> findLive(Operation *root) {
  Values pending;
  root->walk([&](Operation *op) {
    bool isNeeded = op->hasTrait<OpTrait::IsTerminator>() ? !passesValuesOn(op->getParentOp())
                                                          : !isMemoryEffectFree(op);
    if (isNeeded || isa<scf::WhileOp>(op))
      pending.append(controlsOf(op));
  });
  DenseSet<Value> live;
  while (!pending.empty())
    if (Value value = pending.pop_back_val();
        root->isAncestor(value.getParentRegion()->getParentOp()) && live.insert(value).second)
      pending.append(sourcesOf(value));
  return live;
}

void sarek::dropDeadCarries(Operation *root) {
  simplify(root);
  DenseSet<Value> live = findLive(root);
  bool changed = false;
  root->walk([&](LoopLikeOpInterface loop) {
    for (auto [number, argument, start, next] : llvm::enumerate(
             loop.getRegionIterArgs(), loop.getInits(), *loop.getYieldedValuesMutable()))
      if (!live.contains(argument) &&
          !(isa<scf::ForOp>(*loop) && live.contains(loop->getResult(number)))) {
        next.set(start);
        changed = true;
      }
  });
  if (changed)
    simplify(root);
}
