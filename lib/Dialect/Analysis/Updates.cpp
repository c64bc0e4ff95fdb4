#include "Dialect/Analysis/Updates.h"

#include "Sarek/IR/NestOps.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace sarek;

/// The values that may share the memory of what `use` passes on.
static SmallVector<Value> aliasesThrough(OpOperand &use) {
  Operation *op = use.getOwner(), *parent = op->getParentOp();
  unsigned number = use.getOperandNumber();
  if (isa<tensor::CastOp, ReshapeOp, arith::SelectOp>(op))
    return {op->getResult(0)};
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op))
    return {loop.getTiedLoopRegionIterArg(&use)};
  if (isa<scf::ConditionOp>(op))
    return {cast<scf::WhileOp>(parent).getAfterArguments()[number - 1]};
  if (isa<scf::YieldOp>(op) && isa<scf::IfOp, scf::IndexSwitchOp>(parent))
    return {parent->getResult(number)};
  return {};
}

bool sarek::readsBeforeUpdate(Operation *from, Operation *to) {
  Block *block = from->getBlock();
  Operation *last = block->findAncestorOpInBlock(*to);
  SetVector<Value> arrays;
  from->walk([&](tensor::ExtractOp read) {
    Value array = read.getTensor();
    while (isa_and_present<tensor::CastOp, ReshapeOp>(array.getDefiningOp()))
      array = array.getDefiningOp()->getOperand(0);
    // An argument belongs to the caller, and an array from outside a loop to the next round too.
    Operation *owner = array.getParentBlock()->getParentOp(), *scope = block->getParentOp();
    while (scope != owner && isa<scf::IfOp, scf::IndexSwitchOp>(scope))
      scope = scope->getParentOp();
    if (scope == owner && (isa<OpResult>(array) || !isa<FunctionOpInterface>(owner)))
      arrays.insert(array);
  });

  for (size_t next = 0; next < arrays.size(); ++next)
    for (OpOperand &use : Value(arrays[next]).getUses()) {
      Operation *user = block->findAncestorOpInBlock(*use.getOwner());
      if (user && last->isBeforeInBlock(user))
        continue;
      if (user && from->isBeforeInBlock(user) && isa<EmitOp, tensor::InsertOp>(use.getOwner()))
        return true;
      arrays.insert_range(aliasesThrough(use));
    }
  return false;
}
