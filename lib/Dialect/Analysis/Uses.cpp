#include "Dialect/Analysis/Uses.h"

#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

SetVector<Value> sarek::valuesUsedBy(Operation *op) {
  SetVector<Value> used(op->operand_begin(), op->operand_end());
  getUsedValuesDefinedAbove(op->getRegions(), used);
  return used;
}

DenseSet<Operation *> sarek::opsNeededFor(ValueRange values, Block *block) {
  DenseSet<Operation *> needed;
  SmallVector<Value> pending(values);
  while (!pending.empty()) {
    Operation *op = pending.pop_back_val().getDefiningOp();
    if (op && op->getBlock() == block && needed.insert(op).second)
      llvm::append_range(pending, valuesUsedBy(op));
  }
  return needed;
}

DenseSet<Operation *> sarek::opsDependingOn(Operation *op, Operation *end) {
  DenseSet<Operation *> dependents;
  SmallVector<Operation *> pending = {op};
  while (!pending.empty())
    for (Operation *nested : pending.pop_back_val()->getUsers()) {
      Operation *user = op->getBlock()->findAncestorOpInBlock(*nested);
      if ((!end || user->isBeforeInBlock(end)) && dependents.insert(user).second)
        pending.push_back(user);
    }
  return dependents;
}
