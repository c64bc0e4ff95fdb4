#include "Dialect/Analysis/Origins.h"

#include "Sarek/IR/Dialect.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/GPU/IR/GPUDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using namespace sarek;

bool sarek::followsFrom(Operation *op, function_ref<bool(Operation *)> isSource, unsigned steps) {
  if (!op || isSource(op))
    return op != nullptr;
  return steps > 0 && isScalarArithmetic(op) && llvm::any_of(op->getOperands(), [&](Value operand) {
           return followsFrom(operand.getDefiningOp(), isSource, steps - 1);
         });
}

bool sarek::isScalarArithmetic(Operation *op) {
  return op->getNumRegions() == 0 && !op->hasTrait<OpTrait::IsTerminator>() && isPure(op) &&
         llvm::all_of(op->getOperandTypes(), isScalar) &&
         llvm::all_of(op->getResultTypes(), isScalar);
}

SmallVector<OpOperand *> sarek::choicesOf(Value value) {
  auto argument = dyn_cast<BlockArgument>(value);
  Operation *op = argument ? argument.getOwner()->getParentOp() : value.getDefiningOp();
  unsigned number = argument ? argument.getArgNumber() : cast<OpResult>(value).getResultNumber();
  auto passedBy = [&](unsigned region, unsigned position) {
    return &op->getRegion(region).front().back().getOpOperand(position);
  };
  if (isa<arith::SelectOp>(op))
    return {&op->getOpOperand(1), &op->getOpOperand(2)};
  if (isa<scf::IfOp, scf::IndexSwitchOp>(op))
    return llvm::map_to_vector(llvm::seq(op->getNumRegions()),
                               [&](unsigned region) { return passedBy(region, number); });
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    number -= argument ? 1 : 0;
    return {&loop.getInitArgsMutable()[number], passedBy(0, number)};
  }
  if (!isa<scf::WhileOp>(op))
    return {};
  if (argument && argument.getParentRegion() == &op->getRegion(0))
    return {&op->getOpOperand(number), passedBy(1, number)};
  return {passedBy(0, number + 1)};
}

DenseSet<Value> sarek::doubtfulOriginsOf(ValueRange values) {
  DenseSet<Value> doubtful;
  SetVector<Value> sources(values.begin(), values.end());
  for (unsigned next = 0; next < sources.size(); ++next) {
    Value value = sources[next];
    Operation *op = value.getDefiningOp();
    if (scf::ForOp loop = scf::getForInductionVarOwner(value))
      sources.insert_range(loop->getOperands().take_front(loop.getNumControlOperands()));
    else if (op && !op->getNumRegions() && isMemoryEffectFree(op) && !isa<gpu::ShuffleOp>(op))
      sources.insert_range(op->getOperands());
    else if (op || !isa<FunctionOpInterface>(value.getParentBlock()->getParentOp()))
      doubtful.insert(value);
  }
  return doubtful;
}
