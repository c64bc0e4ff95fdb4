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

/// The array that `array` is an update of, or null.
static Value versionBefore(Value array) {
  auto result = dyn_cast<OpResult>(array);
  if (!result)
    return nullptr;
  Operation *op = result.getOwner();
  unsigned number = result.getResultNumber();
  // What a body started from, to yield this result.
  auto sourceIn = [&](Region &body) {
    Value version = body.front().getTerminator()->getOperand(number);
    while (version && version.getParentRegion() == &body && isa<OpResult>(version))
      version = versionBefore(version);
    return version;
  };
  if (auto write = dyn_cast<tensor::InsertOp>(op))
    return write.getDest();
  if (auto emit = dyn_cast<EmitOp>(op))
    return emit.getInto()[number];
  if (isa<tensor::CastOp>(op))
    return op->getOperand(0);
  if (auto loop = dyn_cast<FusedOp>(op))
    return loop.isTotal(number) ? sourceIn(loop.getRegion()) : nullptr;
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return sourceIn(loop.getRegion()) == loop.getRegionIterArg(number) ? loop.getInitArgs()[number]
                                                                       : nullptr;
  Value source = isa<scf::IfOp>(op) ? sourceIn(op->getRegion(0)) : nullptr;
  return source && source == sourceIn(op->getRegion(1)) ? source : nullptr;
}

SmallVector<Value> sarek::versionsInPlace(Value first, Value last) {
  SmallVector<Value> versions = {last};
  while (versions.back() && versions.back() != first)
    versions.push_back(versionBefore(versions.back()));
  return versions.back() && isArray(first.getType()) ? versions : SmallVector<Value>();
}
