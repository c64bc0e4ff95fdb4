#include "Dialect/Analysis/Roots.h"

#include "Dialect/Analysis/Origins.h"
#include "Sarek/IR/KernelOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using namespace sarek;

bool sarek::isRoot(Value buffer) {
  if (auto argument = dyn_cast<BlockArgument>(buffer))
    return isa<FunctionOpInterface>(argument.getOwner()->getParentOp());
  return isa<memref::AllocaOp, SharedOp>(buffer.getDefiningOp());
}

/// The values that a buffer which is not a root takes its own from.
static SmallVector<Value> sourcesOf(Value buffer) {
  if (SmallVector<OpOperand *> choices = choicesOf(buffer); !choices.empty())
    return llvm::map_to_vector<6>(choices, [](OpOperand *choice) { return choice->get(); });
  return llvm::filter_to_vector<6>(buffer.getDefiningOp()->getOperands(), [](Value operand) {
    return isa<MemRefType>(operand.getType());
  });
}

SmallVector<Value> sarek::rootsOf(Value buffer) {
  SetVector<Value> reached;
  reached.insert(buffer);
  for (unsigned next = 0; next < reached.size(); ++next)
    if (!isRoot(reached[next]))
      reached.insert_range(sourcesOf(reached[next]));
  return llvm::filter_to_vector(reached, isRoot);
}
