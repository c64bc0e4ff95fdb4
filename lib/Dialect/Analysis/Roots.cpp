#include "Dialect/Analysis/Roots.h"

#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

bool sarek::isRoot(Value buffer) {
  if (auto argument = dyn_cast<BlockArgument>(buffer))
    return isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return isa<memref::AllocaOp, SharedOp>(buffer.getDefiningOp());
}

/// The values that a buffer which is not a root takes its own from.
static SmallVector<Value> sourcesOf(Value buffer) {
  auto argument = dyn_cast<BlockArgument>(buffer);
  Operation *op = argument ? argument.getOwner()->getParentOp() : buffer.getDefiningOp();
  unsigned number = argument ? argument.getArgNumber() : cast<OpResult>(buffer).getResultNumber();
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    number -= argument ? 1 : 0;
    return {loop.getInitArgs()[number], loop.getYieldedValues()[number]};
  }
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    if (argument && argument.getOwner() == loop.getBeforeBody())
      return {loop.getInits()[number], loop.getYieldOp().getOperand(number)};
    return {loop.getConditionOp().getArgs()[number]};
  }
  SmallVector<Value> sources;
  for (Region &region : op->getRegions())
    sources.push_back(region.front().getTerminator()->getOperand(number));
  llvm::append_range(sources, llvm::make_filter_range(op->getOperands(), [](Value operand) {
                       return isa<MemRefType>(operand.getType());
                     }));
  return sources;
}

SmallVector<Value> sarek::rootsOf(Value buffer) {
  SetVector<Value> reached;
  reached.insert(buffer);
  for (unsigned next = 0; next < reached.size(); ++next)
    if (!isRoot(reached[next]))
      reached.insert_range(sourcesOf(reached[next]));
  return llvm::filter_to_vector(reached, isRoot);
}
